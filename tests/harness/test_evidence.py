"""A run reads true: citations lead to what was cited, and a flow says why something failed."""

import asyncio
import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.cassettes import recording, write_cassette
from support.model import CutShort, scripted_model
from support.servers import MOCK, http_server
from workiq_contract import errors
from workiq_contract.citations import Source
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.ask import build_ask, cite
from workiq_contract.results.fetch import build_fetch, failed_entry, found_entry
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_harness import Agent, Answer, CallFinished, CallStarted, Connection, OfflineTarget
from workiq_harness.agent.causes import known_causes
from workiq_harness.agent.flow import load_flow

PLAN = "https://a.example/plan"
BODY = {"contentType": "html", "content": "<p>A &amp; <b>B</b></p>"}


def search(query, snippet):
    found = Found(title="Plan", snippet=snippet, web_url=PLAN)
    return recording("retrieve", {"query": query}, build_retrieval(NOVEMBER, [found]))


def fetch(path, **fields):
    item = {"name": "Plan", "webUrl": PLAN, **fields}
    return recording("fetch", {"entityUrls": [path]}, build_fetch(NOVEMBER, [found_entry(item)]))


@pytest.fixture
def ask(harness, tmp_path):
    """The model makes each recorded call in turn, and then gives `answer`."""

    def run(calls, answer, *options):
        cassette = write_cassette(tmp_path / "c.json", *calls)
        steps = [[(call["tool"], call["arguments"])] for call in calls]
        with scripted_model(*steps, answer) as model:
            return harness("ask", "Well?", "--cassette", cassette, *model.options, *options)

    return run


class TestCitations:
    TWO = (search("date", "It ships in May."), search("owner", "Ola owns it."))

    def test_a_fetched_item_with_no_link_is_cited_and_renumbers_nothing(self, ask):
        mails = {"value": [{"id": "AAMk1", "subject": "Lunch"}, {"id": "AAMk2", "subject": "Oslo"}]}
        listed = build_fetch(NOVEMBER, [found_entry(mails)])
        calls = [recording("fetch", {"entityUrls": ["/me/messages"]}, listed), self.TWO[0]]
        answer = json.loads(ask(calls, "Oslo [^i2], in May [^h1].", "--json").out)
        cited = [(each["title"], each["url"], each["call"]) for each in answer["citations"]]
        assert (cited, answer["unresolved"]) == ([("Oslo", None, 1), ("Plan", PLAN, 2)], [])
        assert '[1] Oslo\n      call 1, fetch: "subject: Oslo"' in ask(calls, "Oslo [^i2].").out

    def test_two_passages_of_one_document_each_have_a_number_and_a_call(self, ask):
        assert ask(self.TWO, "Ola [^h2], May [^h1], Ola [^h2].").out.splitlines()[:9] == [
            "Ola [1], May [2], Ola [1].",
            "",
            "Sources",
            "  [1] Plan",
            f"      {PLAN}",
            '      call 2, retrieve: "Ola owns it."',
            "  [2] Plan",
            f"      {PLAN}",
            '      call 1, retrieve: "It ships in May."',
        ]

    @pytest.mark.parametrize(
        ("calls", "cited"),
        [
            (TWO, [(1, "It ships in May."), (2, "Ola owns it.")]),
            ((search("a", "May."), search("b", "May.")), [(1, "May.")]),
            ((search("a", "May."), fetch("/a", size=1)), [(1, "May."), (2, "name: Plan; size: 1")]),
            ((fetch("/a", body=BODY), fetch("/b", body=BODY)), [(1, "A & B"), (2, "A & B")]),
        ],
        ids=["other words", "the same words", "searched and fetched", "fetched twice"],
    )
    def test_json_has_each_passage_with_its_call(self, ask, calls, cited):
        answer = json.loads(ask(calls, "A [^h1]. B [^h2].", "--json").out)
        assert [(each["call"], each["passage"]) for each in answer["citations"]] == cited
        assert answer["answer"] == f"A [1]. B [{len(cited)}]."
        assert [call["number"] for call in answer["calls"]] == [1, 2]

    def test_a_source_of_ask_has_what_was_said_of_it(self, ask):
        one, two = (Source(id=f"00000{n}", url=f"{PLAN}{n}") for n in (1, 2))
        written = (
            f"Notes:\n- [Ola]({PLAN}) owns **it** {cite(1, one)}. It is late.{cite(2, two)}"
            f"{cite(1, one)}"
        )
        call = recording("ask", {"question": "?"}, build_ask(written, "c", [one, two]))
        cited = json.loads(ask([call], "A [^h1]. B [^h2].", "--json").out)["citations"]
        assert [each["passage"] for each in cited] == ["Ola owns it … It is late.", "It is late."]

    @pytest.mark.parametrize(
        ("said", "shown"),
        [
            ("items[2], a[0][1] [^h1]", "items[2], a[0][1] [1]"),
            ("`[2]`\n```\nx = [3]\n```\n[^h1]", "`[2]`\n```\nx = [3]\n```\n[1]"),
            ("May[^h1][^h2], a[0][^h1]", "May[1][2], a[0][1]"),
            ("May.【^h1】【h2】", "May.[1][2]"),
        ],
    )
    def test_a_citation_is_told_from_an_index(self, ask, said, shown):
        answer = json.loads(ask(self.TWO, said, "--json").out)
        assert (answer["answer"], answer["unresolved"]) == (shown, [])

    def test_a_quoted_footnote_is_no_citation_and_no_fault(self, ask):
        calls = [search("date", "See [2]. It ships\nin May [3].")]
        said = 'It says "See [2]. It ships in May [3]." [^h1] So it is late [3].'
        answer = json.loads(ask(calls, said, "--json").out)
        assert answer["answer"] == 'It says "See (2). It ships in May (3)." [1] So it is late [?].'
        assert answer["unresolved"] == ["[3]"]


class TestAPartlyFailedCall:
    ENTRIES = (
        failed_entry(404, errors.graph_error("ErrorItemNotFound", "No such mail.")),
        found_entry({"id": "1"}),
        failed_entry(403, errors.READ_DENIED.format("/c")),
    )
    CALL = recording("fetch", {"entityUrls": ["/a", "/b", "/c"]}, build_fetch(NOVEMBER, ENTRIES))

    def test_says_so_with_the_reasons(self, ask):
        outcome = ask([self.CALL], "Done.")
        assert (outcome.status, "· call 1: 2 of 3 failed, " in outcome.err) == (0, True)
        assert "·   /a (404): ErrorItemNotFound: No such mail.\n" in outcome.err
        assert "·   /c (403): Access denied for GET path: /c\n" in outcome.err

    def test_says_so_in_json(self, ask):
        partly, whole = json.loads(ask([self.CALL, fetch("/d")], "Done.", "--json").out)["calls"]
        failed = [(part["name"], part["status"]) for part in partly["partial_failure"]["failed"]]
        assert (partly["partial_failure"]["parts"], failed) == (3, [("/a", 404), ("/c", 403)])
        assert (partly["error"], whole["partial_failure"]) == (None, None)


async def test_a_cancelled_reader_is_given_the_call_that_was_cut_off():
    unread = []

    async def read(agent):
        async for event in agent.run("Who?", on_unread=unread.append):
            if isinstance(event, CallStarted):
                asyncio.current_task().cancel()

    async with Connection(OfflineTarget(faults=("timeout",))) as connection:
        with pytest.raises(asyncio.CancelledError):
            await asyncio.create_task(read(Agent(connection)))
    call, answer = unread
    assert (type(call), call.tool, call.credits.high) == (CallFinished, "retrieve", 100)
    assert (type(answer), answer.credits.high) == (Answer, 100)
    assert answer.error == "The run was interrupted."


@pytest.mark.slow
class TestCausesInAScrubbedFlow:
    SEARCH = [("retrieve", {"query": "Kestrel"})]  # noqa: RUF012

    @pytest.fixture
    def errors_of(self, harness, tmp_path):
        path = tmp_path / "f.json"

        def run(url, *options):
            harness("ask", "Kestrel?", "--flow", path, "--url", url, *options)
            assert "kestrel" not in path.read_text(encoding="utf-8").lower()
            assert "127.0.0.1" not in path.read_text(encoding="utf-8")
            flow = load_flow(path)
            assert flow.privacy == "scrubbed"
            return [event.error for event in flow.events if getattr(event, "error", None)]

        return run

    @pytest.fixture(scope="class")
    @classmethod
    def url(cls):
        with http_server([*MOCK, "--scale", "0"]) as server:
            yield server.url

    @pytest.mark.parametrize(
        ("fault", "cause"),
        [
            ("timeout", "an MCP server timed out: no answer to `retrieve` in 5 s."),
            ("dropped-connection", "The connection to an MCP server failed:"),
            ("not-entitled", errors.NOT_ENTITLED),
            ("http-503", "answered HTTP 503 Service Unavailable."),
        ],
    )
    def test_of_a_server(self, errors_of, fault, cause):
        with http_server([*MOCK, "builtin:launch", "--fault", fault]) as server:
            of_call, of_answer = errors_of(server.url, "--timeout", 5 if fault == "timeout" else 30)
        assert cause in of_call
        assert cause in of_answer

    @pytest.mark.parametrize(
        ("step", "options", "cause"),
        [
            ([("fetch", {"entityUrls": ["/me/messages/Kestrel"]})], (), "ErrorItemNotFound:"),
            ([("Kestrel", {})], (), "[scrubbed] is not among the tools that you were offered."),
            ([("fetch", "[Kestrel")], (), "The arguments are not a JSON object."),
            (SEARCH, ("--max-credits", 1), "`retrieve` was not sent: it could bring this run to"),
            (SEARCH, ("--max-steps", 1), "Stopped after 1 model steps."),
            (400, (), "The model at [scrubbed] answered HTTP 400: no such deployment"),
            (CutShort("Kestrel"), (), "cut short (the stream ended with no finish_reason)"),
            (" ", (), "The model gave an empty answer."),
        ],
    )
    def test_of_a_run(self, errors_of, url, step, options, cause):
        steps = [step, "Kestrel."] if isinstance(step, list) else [step]
        with scripted_model(*steps) as model:
            assert cause in errors_of(url, *model.options, *options)[0]

    def test_of_each_path_of_a_partly_failed_call(self, errors_of, url, tmp_path):
        paths = ["/me", "/me/messages/Kestrel", "/Kestrel"]
        with scripted_model([("fetch", {"entityUrls": paths})], "Kestrel.") as model:
            assert errors_of(url, *model.options) == []
        (call,) = [e for e in load_flow(tmp_path / "f.json").events if isinstance(e, CallFinished)]
        assert [(each.status, each.message) for each in errors.read_failures(call.result)] == [
            (404, "ErrorItemNotFound: The specified object was not found in the store."),
            (501, "workiq-harness sandbox: it has no path [scrubbed]"),
        ]

    def test_of_a_model_that_is_not_there(self, errors_of, url):
        with socket.socket() as reserved:
            reserved.bind(("127.0.0.1", 0))
            model_url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
            (error,) = errors_of(url, "--model", "m", "--model-url", model_url)
        assert error.startswith("The model at [scrubbed] cannot be reached")


@given(
    st.lists(
        st.sampled_from(["answered HTTP 400:", "failed:", errors.NOT_ENTITLED, "`fetch`", "\n"])
        | st.sampled_from(["Falcon", "FalconMerger:", "jo@falcon.example", "`falcon`", "4111 1111"])
    ),
    st.sampled_from(["", " "]),
)
def test_no_other_word_is_kept_beside_a_cause(pieces, space):
    kept = known_causes(space.join(pieces), ["`fetch`"]).lower()
    assert "falcon" not in kept
    assert "111" not in kept
