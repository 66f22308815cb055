"""Stored reports, and their JUnit form."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.reports import of_every_status, report
from workiq_harness.evaluation.baseline import Baseline, compare
from workiq_harness.evaluation.junit import as_junit
from workiq_harness.evaluation.report_files import load_report, save_report
from workiq_harness.evaluation.summary import summary_of
from workiq_mock.errors import BadInput


def places_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places_in(value[key], (*path, key))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("reports") / "report.json"


@settings(max_examples=20)
@given(st.text(st.sampled_from("a<&\"'\x00\x1b\r\n\u202e\uffff鷺]>"), min_size=1))
def test_any_text_stays_text(file, text):
    made = of_every_status(text)
    save_report(file, made)
    assert load_report(file) == made
    assert not set(summary_of(made)) & set("\x00\x1b\r\u202e")
    suite = ElementTree.fromstring(as_junit(made))[0]
    assert [[each.tag for each in case] for case in suite] == [
        [],
        ["failure"],
        ["error"],
        ["skipped"],
    ]
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == list("4111")


WHOLE = msgspec.json.encode(of_every_status())


@given(
    st.sampled_from(list(places_in(json.loads(WHOLE)))),
    st.sampled_from([None, -1, 0, 3, 1e308, 10**30, True, "", "passed", [], {}]),
)
def test_a_damaged_report_is_refused_or_can_be_used(file, place, value):
    plain = json.loads(WHOLE)
    reduce(getitem, place[:-1], plain)[place[-1]] = value
    file.write_text(json.dumps(plain), encoding="utf-8")
    try:
        loaded = load_report(file)
    except BadInput as error:
        refusal = str(error)
    else:
        assert summary_of(loaded)
        assert not compare(Baseline("", loaded.tasks), loaded.tasks).regressed
        return
    assert refusal.startswith((f"{file}: not a report", f"{file}: `report_format` is"))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"report_format":1', '"report_format":2', "reads up to 1. Upgrade workiq-harness"),
        ('"report_format":1', '"format":1', "not a report. `harness eval --report FILE`"),
        ('"id":"t1"', '"id":"t0"', "has the task 't0' twice"),
        ('"passed":false', '"passed":true', "verdict on 't1' disagrees"),
        ('"number":1', '"number":2', "numbered wrongly"),
        ('"changes":[]', f'"changes":[{{"a":{"[" * 200}{"]" * 200}}}]', "nested deeper"),
        ("}]}]}", "", "ends early"),
    ],
    ids=range(7),
)
def test_a_bad_report_is_refused_with_its_cause(file, old, new, complaint):
    text = msgspec.json.encode(report("+", "-")).decode()
    file.write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(BadInput, match=complaint):
        load_report(file)


def test_a_report_of_format_1_still_opens():
    stored = load_report(Path(__file__).parents[1] / "compatibility" / "format-1" / "report.json")
    assert compare(Baseline("", stored.tasks), stored.tasks).compared == 2
