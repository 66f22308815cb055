"""A value matches however it is written, and no other value does."""

from datetime import date, time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from workiq_harness.grading.language.statements import Statement
from workiq_harness.grading.language.tokens import Reader
from workiq_mock.calendar_names import DAY_NAMES, MONTHS

READER = Reader(date(2026, 11, 2), ["Will Ito", "Ana Ruiz", "Ana Berg", "Zoë O'Neil"])
quick = settings(max_examples=40, deadline=None, database=None)
days = st.dates(date(2020, 1, 1), date(2039, 12, 31))
times = st.builds(time, st.integers(0, 23), st.integers(0, 59))
sums = st.integers(1, 10**8)


def states(text, fact):
    return Statement(text, "What is it?", READER).why_not_stated(fact, [fact]) is None


def day_spellings(day):
    month, weekday = MONTHS[day.month - 1], DAY_NAMES[day.weekday()]
    return [
        f"{day.day} {month} {day.year}",
        f"{weekday}, {month} {day.day}, {day.year}",
        f"{weekday[:3]} {day.day}th {month[:3]}. {day.year}",
        f"{day.day:02}-{month[:3].upper()}-{day.year}",
        f"{day}T09:00:00Z",
        f"{day.year}/{day.month}/{day.day}",
    ]


def time_spellings(at):
    half = "am" if at.hour < 12 else "pm"
    twelve = f"{at.hour % 12 or 12}:{at.minute:02}"
    return [
        f"{twelve} {half}",
        f"{twelve}{half.upper()}",
        f"{twelve.replace(':', '.')} {half[0]}.m.",
    ]


def sum_spellings(euros):
    grouped = f"{euros:,}"
    return [f"{grouped} euros", f"€{euros}", f"EUR {grouped}.00", f"{grouped.replace(',', ' ')} €"]


@seed(1)
@quick
@given(days, days)
def test_a_day_matches_only_itself(day, other):
    for spelling in day_spellings(day):
        assert states(f"It is **{spelling}**.", str(other)) == (day == other)
        assert states(f"It is {spelling}.", str(day))
        assert not states(f"It is not {spelling}.", str(day))
    assert states(f"{day.day}/{day.month}/{day.year}", str(day))
    assert states(f"{day.month}/{day.day}/{day:%y}", str(day))


@seed(1)
@quick
@given(times, times)
def test_a_time_matches_only_itself(at, other):
    assert states(f"At {at:%H:%M}.", time_spellings(at)[0])
    for spelling in time_spellings(at):
        assert states(f"At {spelling} JST", f"{at:%H:%M} Tokyo")
        assert not states(f"At {spelling} UTC", f"{at:%H:%M} Tokyo")
        assert states(f"At {spelling}", f"{other:%H:%M}") == (at == other)


@seed(1)
@quick
@given(sums, sums)
def test_a_sum_matches_only_itself(euros, other):
    for spelling in sum_spellings(euros):
        assert states(f"It costs {spelling}.", f"{euros} euros")
        assert states(f"It costs {spelling}.", f"{other} euros") == (euros == other)
        assert not states(f"It costs {spelling}.", f"{euros} pounds")


PIECES = """not from to or and , . : - / ( ) 0 7 12 31 99 2026 1,000 4.8.1 May Dec second
thirty-first pm h k million hundred point half quarter past an hour € % next Friday UTC +9 Ana
Ruiz ~~ → İ ſ ٣ ² ſix fırst aprıl 二割 was now only""".split()


@pytest.mark.slow
@seed(1)
@settings(quick, max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, " ", " ", "\n"]) | st.text(max_size=2)), st.booleans())
def test_any_text_is_read_and_hides_no_fact_before_it(pieces, is_spaced):
    noise = (" " if is_spaced else "").join(pieces)
    statement = Statement(f"It is Mill Lane. Thanks. {noise}", noise, READER)
    assert statement.mentions("Mill Lane")[0].start == 2


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("It runs from 9 to 21 December.", "9 December", True),
        ("It runs Dec 9-21.", "21 December", True),
        ("It is this Friday.", "6 November 2026", True),
        ("It is on 13 November.", "Friday", True),
        ("It is on 3 May 2027.", "May 2027", True),
        ("It is in May 2027.", "3 May 2027", False),
        ("Half an hour.", "30 minutes", True),
        ("A year and 6 months, or one and a half years.", "18 months", True),
        ("It ships in 4.8.1.", "4.8.1", True),
        ("It ships in 4.8.1.", "4.8", False),
        ("It is v1.2.", "1.2", True),
        ("It fell to -5 percent.", "5 percent", False),
        ("It fell to -5 percent.", "-5%", True),
        ("Will does.", "Will Ito", True),
        ("Ana Berg will do it.", "Will Ito", False),
        ("Ana does.", "Ana Ruiz", False),
        ("Ruiz does.", "Ana Ruiz", True),
        ("It is Zoe O'Neil.", "Zoë O'Neil", True),
        ("東京パイロットです。", "パイロット", True),
        ("It doesn't renew.", "not renew", True),
        ("It renews.", "not renew", False),
    ],
)
def test_other_forms(text, fact, expected):
    assert states(text, fact) == expected


@pytest.mark.parametrize(
    ("question", "text", "fact"),
    [
        ("Who has not replied?", "Will has not replied.", "Will Ito"),
        ("What was the original date?", "It moved from 3 May to 9 June.", "3 May"),
        ("Which flight was cancelled?", "The 07:05 was cancelled.", "07:05"),
    ],
)
def test_a_question_may_ask_for_what_is_denied_or_past(question, text, fact):
    assert Statement(text, question, READER).why_not_stated(fact, [fact]) is None


@pytest.mark.parametrize(
    ("fact", "same", "other"),
    [
        ("250 kg", "250kg", "250 km"),
        ("1.5 tonnes", "1,500 kilos", "1.5 kilos"),
        ("900 francs", "CHF 900", "€900"),
        ("2 TB", "2,000 gigabytes", "2GB"),
        ("12 euros", "€160 - €148 = €12", "€160, €148, €12"),
    ],
)
def test_a_measure_matches_in_any_of_its_units_and_after_its_working(fact, same, other):
    assert (states(f"It is {same}.", fact), states(f"It is {other}.", fact)) == (True, False)
