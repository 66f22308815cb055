import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.cassettes import recording, text, tool_call, write_cassette
from support.servers import MOCK, over_stdio
from workiq_contract.json_text import dotnet_json
from workiq_mock.cassette.files import (
    SCHEMA_FILE,
    bundled_folder,
    bundled_names,
    cassette_bytes,
    load_cassette,
    locate,
    save_cassette,
)
from workiq_mock.cassette.format import Cassette, Recording, stored_result
from workiq_mock.errors import BadInput
from workiq_mock.limits import MAX_FILE_BYTES
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.replay.player import Player

CLEAN = {"format": 1, "calls": [recording("ask", {"question": "Où?"}, "À 北京.")]}
CLEAN_TEXT = json.dumps(CLEAN, indent=2, ensure_ascii=False)


def with_call(**members):
    return json.dumps({"format": 1, "calls": [{"tool": "ask", **members}]})


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN_TEXT.encode("utf-8-sig"),
        CLEAN_TEXT.replace("\n", "\r\n").encode(),
        CLEAN_TEXT.encode("utf-16"),
        CLEAN_TEXT.encode("utf-16-be"),
        json.dumps(CLEAN, sort_keys=True, indent="\t").encode(),
        CLEAN_TEXT.replace("ù", "u\u0300").encode(),
    ],
    ids=["bom", "crlf", "utf-16", "utf-16-be", "sorted", "decomposed"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (path := tmp_path / "c.json").write_bytes(saved)
    reply = Player("c", load_cassette(path)).play_exact(IncomingCall("ask", {"question": "Où?"}))
    assert json.loads(reply.result) == text("À 北京.")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (" \n", "the file is empty"),
        (CLEAN_TEXT[:90], "line 7, column 13: the file ends early"),
        (
            CLEAN_TEXT.replace('  "calls"', '<<<<<<< HEAD\n  "calls"'),
            "line 3, column 1: an unresolved merge",
        ),
        (CLEAN_TEXT.replace('"ask",', '"ask"'), "line 6, column 7: JSON is malformed"),
        (CLEAN_TEXT.encode("cp1252", "replace"), "line 7, column 23: not valid text"),
        ('{"new": 1, "format": 3}', "`format` is 3, and this release reads up to 2"),
        ('{"format": 1}', "missing required field `calls`"),
        ('{"format": 1, "calls": [], "profile": "2026-12"}', "`profile` must be 2026-02, 2026-08"),
        ('{"format": 1, "calls": [], "tools": [{}]}', "tool 1 needs a `name`"),
        (with_call(reslut={}), "unknown field `reslut` - at `$.calls[0]`"),
        (with_call(), "call 1 needs either a `result` or an `error`"),
        (with_call(result="text"), "the `result` of call 1 must be an object"),
        (with_call(result={"a": {"$lines": "x"}}), "call 1 is damaged"),
        (with_call(result={}, match={"mask": ["("]}), "mask '(' is invalid"),
        (with_call(result={"a": 0}).replace("0", "[" * 5000 + "]" * 5000), "nested deeper"),
    ],
    ids=range(15),
)
def test_a_damaged_file_is_refused_with_its_name_and_the_place(harness, tmp_path, content, reason):
    (path := tmp_path / "c.json").write_bytes(
        content if type(content) is bytes else content.encode()
    )
    outcome = harness("call", "ask", "--cassette", path)
    assert outcome.status == 2
    assert str(path) in outcome.err
    assert reason in outcome.err


@pytest.mark.parametrize("padding", range(4))
def test_a_long_file_is_checked_to_its_end_whatever_its_characters(tmp_path, padding):
    path, words = tmp_path / "long.json", "a" * padding + "😀" * 40_000
    content = json.dumps(CLEAN | {"description": words}, ensure_ascii=False).encode()
    path.write_bytes(content)
    assert load_cassette(path).description == words
    path.write_bytes(content + b"\n\n" + "😀".encode()[:3])
    with pytest.raises(BadInput, match="line 3, column 1: not valid text"):
        load_cassette(path)


def test_a_file_past_the_limit_is_refused_unread(harness, tmp_path):
    with (path := tmp_path / "c.json").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "larger than the limit of 1,024 MiB" in harness("check", path).err


def test_missing_cassettes_are_named(harness):
    assert "builtin:errors, builtin:launch," in harness("check", "builtin:nope").err
    assert "nope.json: No such file" in harness("check", "nope.json").err


def test_damage_deep_in_a_large_file_fails_the_call_that_meets_it(tmp_path):
    damaged = recording("b", {}, {"text": {"$json": 1, "$style": "fancy"}})
    path = write_cassette(tmp_path / "c.json", recording("a", {}, "x" * 100_000), damaged)
    done = over_stdio([*MOCK, path], tool_call("b", {}), tool_call("a", {}))
    assert "call 2 is damaged" in done.replies[0]["error"]["message"]
    assert ("result" in done.replies[1], done.returncode) == (True, 1)


def test_long_text_and_inner_json_are_readable():
    result = {"a": "one\ntwo", "b": dotnet_json({"error": "it's"})}
    cassette = Cassette(format=1, calls=[Recording("t", result=stored_result(result))])
    assert json.loads(cassette_bytes(cassette))["calls"][0]["result"] == {
        "a": {"$lines": ["one", "two"]},
        "b": {"$json": {"error": "it's"}, "$style": "dotnet"},
    }


keys = st.text(max_size=4) | st.sampled_from(["$lines", "$json", "$object", "$style"])
spellings = st.sampled_from([json.dumps, dotnet_json, lambda value: json.dumps(value, indent=3)])
values = st.recursive(
    st.none()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text("a\n\r'\"é{[$"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(keys, inner, max_size=3)
        | st.builds(lambda spell, value: spell(value), spellings, inner)
    ),
    max_leaves=8,
)


@given(arguments=st.dictionaries(keys, values), result=st.dictionaries(keys, values))
def test_any_call_survives_saving_and_finds_its_recording(tmp_path_factory, arguments, result):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    call = Recording("t", arguments, result=stored_result(result))
    save_cassette(path, Cassette(format=1, calls=[call]))
    loaded = load_cassette(path)
    reply = Player("c", loaded).play_exact(IncomingCall("t", dict(reversed(arguments.items()))))
    assert json.dumps(json.loads(reply.result)) == json.dumps(result)
    assert cassette_bytes(loaded) == path.read_bytes()


scalars = st.booleans() | st.integers(0, 2) | st.text("a1", max_size=2)
distinct = st.dictionaries(st.sampled_from("xy"), scalars | st.lists(scalars, max_size=2))


@given(distinct, distinct)
def test_a_call_never_gets_anothers_recording(recorded, asked):
    cassette = Cassette(format=1, calls=[Recording("t", recorded, result=stored_result({}))])
    is_same = json.dumps(recorded, sort_keys=True) == json.dumps(asked, sort_keys=True)
    assert (Player("c", cassette).play_exact(IncomingCall("t", asked)) is not None) == is_same


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_cassettes_are_valid_invented_and_clean(harness, name):
    schema = json.loads(Path(bundled_folder(), SCHEMA_FILE).read_bytes())
    content = json.loads(Path(locate(f"builtin:{name}")).read_bytes())
    jsonschema.validate(content, schema)
    assert (content["privacy"], content["evidence"]["grade"]) == ("invented", "UNCONFIRMED")
    assert harness("check", f"builtin:{name}").status == 0
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(with_call()), schema)
