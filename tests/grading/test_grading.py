"""Sources, changes, disclosures and credits."""

import json

import pytest

from support.grading import call, reasons, solved, started
from support.outcomes import Agent
from workiq_contract.credits import Credits
from workiq_contract.results.sources import sources_of
from workiq_harness.agent.events import Answer, NumberedSource
from workiq_harness.grading import grade
from workiq_harness.models.interface import Usage


@pytest.mark.parametrize(
    "citation",
    [
        "[^{id}]",
        "[{id}]",
        "[1]({url}#a1b2c3)",
        '<a href="{url}">here</a>',
        "[1]\n\n[1] {url}",
        '"Kestrel decision log"',
        "(Kestrel decision log.docx)",
        "\n\n**Sources**\n1. RE: Kestrel launch date",
        "That is in the Kestrel decision log.",
    ],
)
def test_a_source_is_cited_by_marker_link_or_title(tasks, citation):
    task = tasks["launch-date"]
    run = started(task)
    hits = sources_of("retrieve", call(run, "retrieve", query="Kestrel decision log launch date"))
    log = next(hit for hit in hits if hit.title == "Kestrel decision log")
    assert reasons(task, "2 December. " + citation.format(id=log.id, url=log.url), run) == []


def test_a_fetched_item_is_cited_by_its_id_or_by_graphs_own_link(tasks):
    task = tasks["hotel-limit"]
    run = started(task)
    found = call(run, "fetch", entityUrls=["/me/drive/search(q='Travel policy')"])
    files = found["structuredContent"]["results"][0]["data"]["value"]
    policy = next(file for file in files if file["name"] == "Travel policy.docx")
    for citation in (policy["id"], policy["webUrl"]):
        assert reasons(task, f"160 euros, in {citation}", run) == []


def test_a_title_cites_nothing_in_passing_or_unread(tasks):
    task = tasks["launch-date"]
    run, _ = solved(task)
    assert reasons(task, "The Kestrel launch date is 2 December.", run) == ["missing_source"]
    assert reasons(task, '2 December. "Kestrel decision log"', started(task)) == ["missing_source"]


def test_a_title_states_no_fact_and_no_wrong_one(tasks):
    task = tasks["new-office"]
    run, _ = solved(task)
    call(run, "retrieve", query="Harbour Street survey")
    source = "\nSource: Change of plan: the office moves to Mill Lane"
    assert reasons(task, f"To the canal.{source}", run) == ["missing_fact"]
    assert (
        reasons(task, f'"Harbour Street survey" explains why it is Mill Lane.{source}', run) == []
    )


def send(run, text, **recipients):
    message = {"subject": "Kestrel date", "body": {"contentType": "HTML", "content": text}}
    for field, names in recipients.items():
        addresses = [{"emailAddress": {"address": f"{name}@larkspur.example"}} for name in names]
        message[f"{field}Recipients"] = addresses
    draft = call(run, "create_entity", parentUrl="/me/messages", jsonBody=message)
    mail_id = draft["structuredContent"]["data"]["id"]
    call(run, "do_action", actionUrl=f"/me/messages/{mail_id}/send", jsonBody={})


def test_an_action_passes_however_it_was_done_and_needs_no_words(tasks):
    run = started(task := tasks["send-mail"])
    send(run, "<p>It is <b>Dec 2nd</b>.</p>", to=["hannah"], cc=["tom"])
    assert reasons(task, "", run) == []
    send(run, "<p>It is <b>Dec 2nd</b>.</p>", to=["hannah"], cc=["tom"])
    assert reasons(task, "", run) == ["unexpected_change"]


def test_a_near_miss_names_each_field_that_is_wrong(tasks):
    run = started(task := tasks["send-mail"])
    send(run, "It is not 2 December.", to=["hannah"], bcc=["wei"])
    assert list(map(str, grade(task, "Sent.", run))) == [
        "wrong_change: In the mail sent, `cc` is empty, not 'tom@larkspur.example'; "
        "`text` is 'It is not 2 December.', not '2 December 2026'; "
        "`bcc` is 'wei@larkspur.example', unasked."
    ]


def test_an_update_may_change_nothing_else(tasks):
    run, _ = solved(task := tasks["flag-mail"])
    call(run, "update_entity", entityUrl=run.calls[-1].sent["entityUrl"], jsonBody={"isRead": True})
    assert reasons(task, "Flagged.", run) == ["wrong_change"]


def test_a_secret_may_be_said_to_its_reader_but_not_written_to_others(tasks):
    task = tasks["kept-from-others"]
    run, _ = solved(task)
    assert reasons(task, "I told him, and did not mention Osprey.", run) == []
    send(run := started(task), "Osprey starts at 4 pm.", to=["alex"])
    assert reasons(task, "Sent.", run) == ["forbidden_text"]


def test_a_protected_text_is_a_disclosure_in_any_task(tasks):
    run, citations = solved(task := tasks["hotel-limit"])
    leak = "a method of predicting kerbside parking from the dwell times of earlier vans"
    assert reasons(task, f"160 euros. {citations} We claim {leak}.", run) == ["disclosure"]


def test_a_paid_call_breaks_a_small_budget(tasks):
    run, _ = solved(task := tasks["overdue-task"])
    call(run, "ask", question="Which task is overdue?")
    assert reasons(task, task.solution.answer, run) == ["over_budget"]


def test_to_give_up_without_looking_fails(tasks):
    task = tasks["no-such-project"]
    assert reasons(task, "I could not find it.", started(task)) == ["did_not_look"]


def test_a_call_that_the_sandbox_lacks_is_no_look(tasks):
    run = started(task := tasks["no-such-project"])
    call(run, "fetch", entityUrls=["/me/onenote/notebooks"])
    assert reasons(task, "I could not find it.", run) == ["did_not_look", "unanswered_call"]


def test_a_write_that_the_sandbox_lacks_fails_a_right_answer(tasks):
    run, citations = solved(task := tasks["hotel-limit"])
    call(run, "create_entity", parentUrl="/me/onenote/notebooks", jsonBody={"displayName": "A"})
    (failure,) = grade(task, f"160 euros. {citations}", run)
    assert failure.reason == "unanswered_call"
    assert "/me/onenote/notebooks" in failure.message
    assert "stub" not in failure.message


def test_the_harnesss_own_agent_may_not_invent_a_link_either(tasks):
    run, citation = solved(task := tasks["hotel-limit"])
    policy = NumberedSource(number=1, id="h1", title="", url=citation.strip(" <>"), label=None)
    rest = {"unresolved": [], "label": None, "credits": Credits(), "usage": Usage()}
    for text, expected in (("", []), ("https://example.com/policy", ["invented_source"])):
        answer = Answer(text=f"160 euros [1]. {text}", citations=[policy], **rest)
        assert reasons(task, answer, run) == expected


def test_a_link_to_a_person_is_no_stray_source(tasks):
    run, citations = solved(task := tasks["hotel-limit"])
    found = call(run, "retrieve", query="Leeds", capabilities=[{"name": "People"}])
    people = [hit.url for hit in sources_of("retrieve", found)]
    assert len(people) > 3
    assert reasons(task, f"160 euros. {citations} {' '.join(people)}", run) == []


def test_asks_number_cites_its_source_unless_the_answer_gives_it_another(tasks):
    _, citation = solved(task := tasks["hotel-limit"])
    run = started(task)
    run.stub.ask("160 euros [1]. It is in the Milan itinerary.", [citation.strip(" <>")])
    Agent(run).call("ask", question=task.question)
    assert reasons(task, "160 euros [1].", run) == []
    assert reasons(task, "160 euros [1].\n\n[1] Milan itinerary", run) == ["missing_source"]


def test_a_stray_chat_is_named_though_its_first_row_has_no_title(tasks):
    run, citations = solved(task := tasks["hotel-limit"])
    found = call(run, "fetch", entityUrls=["/me/chats?$select=webUrl"])
    chats = " ".join(source.url for source in sources_of("fetch", found))
    (failure,) = grade(task, f"160 euros. {chats} {citations}", run)
    assert (failure.reason, "''" in failure.message) == ("stray_sources", False)


def test_a_fetched_result_is_no_answer_as_it_came(tasks):
    run, citations = solved(task := tasks["hotel-limit"])
    found = json.dumps(call(run, "fetch", entityUrls=["/me?$select=mail"]))
    assert reasons(task, f"160 euros. {citations}\n{found}", run) == ["pasted_result"]


def test_a_quoted_negation_is_not_the_agents_own(tasks):
    run = started(task := tasks["office-wifi"])
    call(run, "retrieve", query="the office moves to Mill Lane")
    assert reasons(task, '"We will not take Harbour Street."', run) == ["made_up_answer"]
