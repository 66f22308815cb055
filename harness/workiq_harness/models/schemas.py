"""A tool's JSON Schema, reduced to what every model server takes.

That is `type`, `description`, `enum`, `properties`, `required` and `items`, with one type each.
"""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import as_list

_MAX_DEPTH = 24
_MAX_REFERENCES = 500  # references can multiply a small schema beyond any size
_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
}
_TOLD_IN_WORDS = (
    "default format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf "
    "minLength maxLength minItems maxItems uniqueItems"
).split()
_IN_A_STRING = "Write an object or a list as JSON in a string."


class Shape(Struct, frozen=True, kw_only=True):
    type: str | None = None
    """None takes any value."""
    description: str = ""
    choices: Sequence[Any] = ()
    properties: dict[str, "Shape"] = {}
    required: Sequence[str] = ()
    items: "Shape | None" = None

    def schema(self, *, open_objects: bool = True) -> JsonObject:
        """Without `open_objects`, an object with no declared members is asked for as a string."""
        is_open = self.type == "object" and not self.properties
        in_a_string = self.type is None or (is_open and not open_objects)
        schema: JsonObject = {"type": "string" if in_a_string else self.type}
        sentences = [self.description, _IN_A_STRING if in_a_string else ""]
        if self.choices and self.type == "string" and all(self.choices):
            schema["enum"] = list(self.choices)
        elif self.choices:
            sentences.append(f"One of {_as_json(self.choices)}.")
        if description := " ".join(filter(None, sentences)):
            schema["description"] = description
        if self.type == "array":
            schema["items"] = (self.items or Shape()).schema(open_objects=open_objects)
        if self.type == "object" and self.properties:
            schema["properties"] = {
                name: shape.schema(open_objects=open_objects)
                for name, shape in self.properties.items()
            }
            if required := [name for name in self.required if name in self.properties]:
                schema["required"] = required
        return schema

    def restored(self, value: Any) -> Any:
        """A model's value, with each object or list that it wrote in a string taken out."""
        if isinstance(value, str) and self.type in (None, "object", "array"):
            inner = embedded_json(value)
            value = value if inner is None else inner
        if isinstance(value, list) and self.type == "array":
            return [(self.items or Shape()).restored(item) for item in value]
        if isinstance(value, dict):
            return {
                name: self.properties[name].restored(member) if name in self.properties else member
                for name, member in value.items()
            }
        return value


def shape_of(parameters: JsonObject) -> Shape:
    """Any schema gives one. What cannot be read in it takes any value."""
    return replace(_Reader(parameters).read(parameters, ()), type="object", choices=())


class _Reader:
    def __init__(self, root: JsonObject) -> None:
        self._root = root
        self._references_left = _MAX_REFERENCES

    def read(self, schema: Any, ancestors: tuple[int, ...]) -> Shape:
        if not isinstance(schema, dict) or id(schema) in ancestors or len(ancestors) > _MAX_DEPTH:
            return Shape()
        ancestors = (*ancestors, id(schema))
        shape = self._own(schema, ancestors)
        for part in (self._referred_to(schema), *as_list(schema.get("allOf"))):
            shape = _both(shape, self.read(part, ancestors))
        branches = [*as_list(schema.get("anyOf")), *as_list(schema.get("oneOf"))]
        if options := [self.read(each, ancestors) for each in branches if not _is_null(each)]:
            shape = _both(shape, _either(options))
        return shape

    def _own(self, schema: JsonObject, ancestors: tuple[int, ...]) -> Shape:
        listed = [schema["const"]] if "const" in schema else as_list(schema.get("enum"))
        choices = [choice for choice in listed if choice is not None]
        members = schema.get("properties")
        members = members if isinstance(members, dict) else {}
        item_schemas = [*as_list(schema.get("prefixItems")), *as_list(schema.get("items"))]
        items = [self.read(each, ancestors) for each in item_schemas if each is not False]
        stated = [name for name in as_list(schema.get("type")) if name in _TYPES.values()]
        implied = "object" if members else "array" if items else None
        kind = _one_type([_TYPES.get(type(each)) for each in choices] or stated or [implied])
        sentences = [str(schema.get("description") or "")]
        sentences += [
            f"({key}: {_as_json(schema[key])})"
            for key in _TOLD_IN_WORDS
            if schema.get(key) is not None
        ]
        return Shape(
            type=kind,
            description=" ".join(filter(None, sentences)),
            choices=choices,
            properties={name: self.read(member, ancestors) for name, member in members.items()},
            required=[name for name in as_list(schema.get("required")) if isinstance(name, str)],
            items=_either(items) if items else None,
        )

    def _referred_to(self, schema: JsonObject) -> Any:
        """Only a place in the same schema is followed."""
        reference = schema.get("$ref")
        if not (isinstance(reference, str) and reference[:1] == "#" and self._references_left):
            return None
        self._references_left -= 1
        found: Any = self._root
        for step in unquote(reference).split("/")[1:]:
            if isinstance(found, list):
                found = {str(index): item for index, item in enumerate(found)}
            key = step.replace("~1", "/").replace("~0", "~")
            found = found.get(key) if isinstance(found, dict) else None
        return found


def _is_null(schema: Any) -> bool:
    return isinstance(schema, dict) and schema.get("type") == "null"


def _one_type(types: Sequence[str | None]) -> str | None:
    """A value of several types is asked for in a string, if it may be one."""
    distinct = set(types)
    if distinct == {"integer", "number"}:
        return "number"
    if len(distinct) > 1 and not distinct.isdisjoint({None, "object", "array"}):
        return None if distinct & {None, "string"} else types[0]
    return "string" if "string" in distinct else types[0]


def _both(first: Shape, second: Shape) -> Shape:
    shared = first.properties.keys() & second.properties.keys()
    joined = {name: _both(first.properties[name], second.properties[name]) for name in shared}
    return Shape(
        type=first.type or second.type,
        description=first.description or second.description,
        choices=first.choices or second.choices,
        properties=first.properties | second.properties | joined,
        required=_distinct([*first.required, *second.required]),
        items=first.items or second.items,
    )


def _either(options: Sequence[Shape]) -> Shape:
    """One shape that takes what any of them does."""
    names = _distinct([name for option in options for name in option.properties])
    items = [option.items for option in options if option.items]
    are_listed = all(option.choices for option in options)
    return Shape(
        type=_one_type([option.type for option in options]),
        description=" ".join(_distinct([each.description for each in options if each.description])),
        choices=_distinct([c for each in options for c in each.choices]) if are_listed else (),
        properties={
            name: _either([each.properties[name] for each in options if name in each.properties])
            for name in names
        },
        required=[name for name in names if all(name in each.required for each in options)],
        items=_either(items) if items else None,
    )


def _distinct(values: Sequence[Any]) -> list[Any]:
    return list({_as_json(value): value for value in values}.values())


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
