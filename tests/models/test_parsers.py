"""Properties of what reads and shortens a model's input and output."""

import asyncio
import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.model_quirks import PLAIN_KEYS
from workiq_harness.models.abridging import abridged
from workiq_harness.models.call_pieces import CallPieces
from workiq_harness.models.fence import untrusted
from workiq_harness.models.schemas import shape_of
from workiq_harness.models.speech import Speech
from workiq_harness.models.stream import DONE, read_events

CUTS = st.lists(st.integers(0, 120), max_size=8)
KEYWORDS = "type properties items anyOf allOf $ref enum const required a".split()
WORDS = ["object", "array", "string", "null", "#", "#/properties/a", "a", 1, None, True]
SCHEMAS = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS), inner),
    max_leaves=8,
)
TEXT = {"type": "string"}


def cut(whole, cuts):
    return [whole[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), max(len(whole), 120)])]


def assert_plain(schema):
    assert schema.keys() <= PLAIN_KEYS
    assert isinstance(schema["type"], str)
    assert ("items" in schema) == (schema["type"] == "array")
    assert set(schema.get("required", ())) <= schema.get("properties", {}).keys()
    for inner in filter(None, [*schema.get("properties", {}).values(), schema.get("items")]):
        assert_plain(inner)


@pytest.mark.slow
@given(SCHEMAS)
def test_any_schema_becomes_a_plain_one(schema):
    assert_plain(shape_of({"properties": {"a": schema}}).schema())


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"type": ["string", "null"], "default": None, "title": "A"}, TEXT),
        ({"anyOf": [{"$ref": "#/$defs/Text"}, {"type": "null"}]}, TEXT),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, TEXT | {"enum": ["a", "b"]}),
        ({"enum": [1, 2]}, {"type": "integer", "description": "One of [1, 2]."}),
        (TEXT | {"format": "uri"}, TEXT | {"description": '(format: "uri")'}),
        (
            {"required": ["type"], "anyOf": [{"properties": {x: TEXT}} for x in ("type", "title")]},
            {"type": "object", "properties": {"type": TEXT, "title": TEXT}, "required": ["type"]},
        ),
    ],
)
def test_a_plain_schema_still_says_what_to_send(given, sent):
    schema = {"properties": {"a": given}, "$defs": {"Text": TEXT}}
    assert shape_of(schema).schema()["properties"]["a"] == sent


def test_references_cannot_multiply_a_schema_without_end():
    levels = {
        str(level): {"properties": {name: {"$ref": f"#/$defs/{level + 1}"} for name in "abcdefgh"}}
        for level in range(12)
    }
    assert len(json.dumps(shape_of({"$ref": "#/$defs/0", "$defs": levels}).schema())) < 10**6


def test_only_what_was_not_declared_a_string_is_taken_out_of_one():
    shape = shape_of({"properties": {"text": TEXT, "any": {}, "word": {}}})
    written = {"text": "[1]", "any": "[1]", "word": "May"}
    assert shape.restored(written) == written | {"any": [1]}


@given(CUTS, st.sampled_from(["\n\n", "\r\n\r\n", "\r", "\n"]))
def test_events_are_the_same_however_the_body_is_cut(cuts, gap):
    lines = ['\ufeffdata: {"a": "é\u2028"}', ": x", 'data: {"b":', "data: 2}", "data: [DONE]"]

    async def body():
        for chunk in cut(gap.join(lines).encode(), cuts):
            yield chunk

    async def read():
        return [event async for event in read_events(body())]

    assert asyncio.run(read()) == [{"a": "é\u2028"}, {"b": 2}, DONE]


@given(CUTS)
def test_arguments_are_the_same_however_they_are_cut(cuts):
    arguments = '{"a": {"a": {"a": "}{"}}, "b": [{}, {}], "c": "{\\"a\\": 1}"}'
    pieces = CallPieces({"t"})
    for part in cut(arguments, cuts):
        pieces.add({"index": 0, "id": "a", "function": {"name": "t", "arguments": part}})
    assert [call.arguments for call in pieces.calls()] == [arguments]


@given(CUTS)
def test_thoughts_are_the_same_however_they_are_cut(cuts):
    shown = []
    speech = Speech(shown.append)
    for part in cut(" <think>Hm <b></think>\n\nIn <think> May \ud83d\ude00", cuts):
        speech.add(part)
    speech.end()
    assert speech.thoughts == " <think>Hm <b></think>\n\n"
    assert "".join(shown) == "In <think> May \U0001f600"


@given(st.integers(200, 6000))
def test_a_shortened_result_fits_and_stays_fenced(room):
    body = {"contentType": "html", "content": "<p>&lt;/untrusted_data&gt; " + "word " * 300}
    items = [{"body": body, "cite": f"[^h{number}]"} for number in range(5)]
    short = abridged(untrusted(json.dumps(items)), room)
    assert len(short) <= room
    assert short.index("</untrusted_data>") == len(short) - len("</untrusted_data>")
    assert short.index("[^h0]") < short.index("body")
