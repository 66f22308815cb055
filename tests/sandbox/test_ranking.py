import re
import runpy
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import pytest

from support.sandbox import Tenant
from workiq_mock.sandbox.search.gist import gist_of, likeness
from workiq_mock.sandbox.search.meanings import BITS, TABLE, meanings_of, nearest, salience_of
from workiq_mock.sandbox.words import terms

PEOPLE = 'format = 1\n[[person]]\nname = "Ada"\n[[person]]\nname = "Bo"\n'
NOTES = {
    "Letter": "Please accept my resignation. I finish in May.",
    "Oven": "The engineer repaired the oven.",
    "Flour": "Our supplier has raised the price of flour.",
    "Rollback": "Restore the previous menu.",
}


def file(name, text, at="-9d"):
    return f'[[file]]\nname = "{name}.md"\nauthor = "ada"\nat = "{at}"\ntext = "{text}"\n'


def gist(text):
    return gist_of(dict.fromkeys(terms(text), 1))


@pytest.fixture
def bakery(company):
    return company(PEOPLE + "".join(file(name, text) for name, text in NOTES.items()))


def test_the_table_has_the_bits_of_each_of_its_sorted_terms():
    first_line, _, records = TABLE.read_bytes().partition(b"\n")
    listed = first_line.decode("ascii").split(" ")
    assert listed == sorted(set(listed))
    assert len(records) == len(listed) * (BITS // 8 + 1)
    assert TABLE.stat().st_size < 1_300_000


def test_a_text_on_a_subject_is_more_like_it_than_one_that_mentions_it():
    subject = gist("vacation")
    about = gist("Holidays. Your leave and travel.")
    passing = gist("Invoices. The printer, the ledger, tax, fees, a vacation, stock and the audit.")
    assert likeness(subject, subject) == pytest.approx(1)
    assert likeness(subject, about) > likeness(subject, passing) > 0


@pytest.mark.parametrize("text", ["", "zzqx", "予算"])
def test_a_text_of_unknown_words_is_like_nothing(text):
    assert likeness(gist(text), gist(text)) == 0


def test_the_table_is_keyed_by_the_stems_that_search_uses():
    others = terms("vacation invoice banana engineering")
    (meaning,) = meanings_of(terms("holidays")).values()
    found = nearest(meaning, meanings_of(others), BITS)
    assert len(found) == len(others)
    assert found[0][1] == others[0]


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("Who quit?", "Letter"),
        ("Has the stove been fixed?", "Oven"),
        ("vendor cost increase", "Flour"),
        ("suplier", "Flour"),
        ("How do we roll back?", "Rollback"),
        ("Who is stepping down?", "Letter"),
        ("resingation", "Letter"),
        ("the vendro", "Flour"),
    ],
)
def test_other_words_find_an_item_in_a_users_own_company(bakery, question, title):
    assert bakery.titles(question)[0] == title


@pytest.mark.parametrize("question", ["Who won the tennis?", "What did Ada say about giraffes?"])
def test_a_subject_that_is_not_there_finds_nothing(bakery, question):
    assert bakery.titles(question) == []


def test_who_quit_finds_the_resignation_among_the_background():
    assert "has resigned" in Tenant(scale=1).hits("Who quit?")[0].passage


def test_the_current_date_leads_the_one_that_was_given_up():
    first, *_ = Tenant(scale=1).hits("When are we shipping Kestrel?")
    assert first.title in {"Kestrel launch date", "Kestrel decision log", "Kestrel go/no-go"}
    assert re.search("launch date (moves to|from)", first.passage)


def test_a_reversal_leads_though_the_question_has_the_words_of_the_old_plan():
    assert Tenant(scale=1).titles("When do we drop Android 9?")[0] == "Android 9 stays for now"


def test_a_change_of_plan_leads_the_plan(company):
    plan = file("Summer picnic", "The summer picnic is in the park. Bring a picnic rug.")
    change = file("Picnic", "Rain is due, so we will eat in the hall instead.", at="-2d")
    assert company(PEOPLE + plan + change).titles("Where is the picnic?")[0] == "Picnic"


def test_a_question_about_a_decision_finds_the_document_and_the_meeting():
    question = (
        "Find the latest launch decision, who owns the follow-up, "
        "and the meeting or document it came from."
    )
    assert {"Kestrel decision log", "Kestrel go/no-go"} <= set(Tenant(scale=1).titles(question)[:5])


def test_near_copies_do_not_fill_the_list(company):
    copies = "".join(file(f"Boiler {n}", f"Boiler reading {n} is normal today.") for n in range(20))
    other = file("Cellar", "A plumber will look at the boiler and the pipes.")
    assert "Cellar" in company(PEOPLE + copies + other).titles("boiler")[:3]


def test_the_passage_is_chosen_by_meaning_too(company):
    text = r"Park behind the shop.\n\nYou have thirty days of holiday.\n\nWear an apron."
    answer = company(PEOPLE + file("Rules", text)).ask("vacation").text
    assert "thirty days" in answer
    assert "apron" not in answer


def test_a_particular_word_says_more_than_a_general_one():
    assert salience_of("compost") > salience_of("buy") > salience_of("thing")


def test_an_item_is_found_through_a_name_that_it_shares_with_the_best_hit(company):
    notes = {
        "Pests": "Mice are eating the flour. I have rung Quillfeather.",
        "Tuesday": "Quillfeather will visit at nine.",
        "Monday": "Harrowgate will visit at nine.",
        "Deliveries": "The flour will come at nine.",
    }
    tenant = company(PEOPLE + "".join(file(*note) for note in notes.items()))
    titles = [*tenant.titles("When is the visit about the mice?"), "Monday"]
    assert titles.index("Tuesday") < titles.index("Monday")


def test_one_section_of_a_long_file_is_found(company):
    sections = [f"Oven {n} is cleaned and checked each evening by the baker." for n in range(60)]
    text = r"\n\n".join([*sections, "Accept no bribe or kickback."])
    tenant = company(PEOPLE + file("Handbook", text) + file("Flour", NOTES["Flour"]))
    assert "bribe" in tenant.ask("corruption").text


@pytest.mark.slow
def test_the_tuning_questions_are_answered_no_worse_than_they_were():
    scorer = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "score_questions.py"))
    passes = defaultdict(list)
    for (_, measure), results in scorer["score"]("tune").items():
        passes[measure] += [fault is None for _, fault in results]
    assert fmean(passes["top five"]) > 0.76
    assert fmean(passes["absent"]) > 0.4
    assert all(passes["look-ups"])


def test_a_closing_participle_that_lists_fields_is_no_topic(bakery):
    answer = bakery.ask("List my files, giving name, author and date for each.").text
    assert answer == bakery.ask("List my files.").text
