"""`$filter`: parsed by lark, checked against a shape, and compiled to a predicate."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from workiq_mock.sandbox.company.clock import parse_time
from workiq_mock.sandbox.graph.properties import Path, comparable, steps_of
from workiq_mock.sandbox.graph.tables import Bound, Either, Filter, Hint, Outside, Piece
from workiq_mock.sandbox.refusals import GraphRefusal, Invalid, Lacking

_GRAMMAR = r"""
?either: both ("or"i both)*
?both: negation ("and"i negation)*
?negation: "not"i negation -> negate
    | value
    | value PATH value -> compare
    | value "in"i "(" value ("," value)* ")" -> among
?value: "(" either ")"
    | PATH -> path
    | PATH "(" (value ("," value)*)? ")" -> call
    | PATH "(" PATH ":" either ")" -> quantify
    | (STRING | TIME | NUMBER) -> literal
PATH: /[a-z_][\w.]*(\/[a-z_][\w.]*)*/i
STRING: /'([^']|'')*'/
TIME.2: /\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d)?)?/i
NUMBER: /-?\d{1,18}(\.\d+)?/
%ignore /\s+/
"""
_MAX_DEPTH = 64
_CONSTANTS = {"true": ("boolean", True), "false": ("boolean", False), "null": ("null", None)}
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")}
_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "startswith": str.startswith,
    "endswith": str.endswith,
}
_OPEN_KINDS: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "boolean": bool,
    "number": (int, float),
    "date-time": datetime,
}
_ARITIES = dict.fromkeys(_TEXT_TESTS, 2) | {"tolower": 1, "toupper": 1}

_Node = Tree[Any]
_Resolve = Callable[[Sequence[str]], Path]
"""Gives the path that some steps name, from a row or from a member of a collection."""
_Scope = dict[str, Any]
"""The row under "", and the value of each lambda's variable under its name."""


class _Value(NamedTuple):
    kind: str
    read: Callable[[_Scope], Any]
    is_literal: bool = False
    path: Path | None = None
    """Set for a property of the row itself, which a table can have sorted."""
    hints: tuple[Hint, ...] = ()
    hints_if_false: tuple[Hint, ...] = ()
    member_path: Path | None = None
    """Set for a property of a lambda's variable."""
    member_hint: Piece | None = None
    """A text that such a property holds wherever this condition does."""


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic")


@lru_cache(maxsize=256)
def _parsed(text: str) -> _Node:
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        place = f"column {error.column}" if error.column > 0 else "its end"
        raise Invalid(f"it cannot read the `$filter` at {place}: {text}") from None


def read_filter(text: str, resolve: _Resolve) -> Filter:
    compiler = _Compiler(resolve)
    test = compiler.condition(_parsed(text), {}, 0)
    return Filter(lambda row: bool(test.read({"": row})), test.hints, tuple(compiler.paths))


def _literal(kind: str, value: Any) -> _Value:
    return _Value(kind, lambda _: value, is_literal=True)


def _invalid(reason: str) -> GraphRefusal:
    return GraphRefusal(400, "BadRequest", f"Invalid filter clause: {reason}")


class _Compiler:
    def __init__(self, resolve: _Resolve) -> None:
        self.paths: dict[str, None] = {}
        self._path_of = resolve

    def condition(self, node: _Node, variables: dict[str, _Resolve], depth: int) -> _Value:
        value = _as_kind(self._value(node, variables, depth), "boolean")
        if value.kind != "boolean":
            raise _invalid("the expression is not a condition.")
        return _compare("eq", value, _literal("boolean", True)) if value.path else value

    def _value(self, node: _Node, variables: dict[str, _Resolve], depth: int) -> _Value:
        if depth > _MAX_DEPTH:
            raise Lacking(f"it reads a `$filter` to a depth of {_MAX_DEPTH} levels.")
        tokens = [child for child in node.children if isinstance(child, Token)]
        inner = [child for child in node.children if isinstance(child, Tree)]
        if node.data == "literal":
            return _read_literal(tokens[0])
        if node.data == "path":
            return self._path(tokens[0], variables)
        if node.data == "quantify" or (node.data == "call" and tokens[0].lower().endswith("/any")):
            return self._quantify(tokens, inner, variables, depth + 1)
        if node.data in ("either", "both", "negate"):
            return _logic(node.data, [self.condition(n, variables, depth + 1) for n in inner])
        values = [self._value(child, variables, depth + 1) for child in inner]
        if node.data == "among":
            return _logic("either", [_compare("eq", values[0], other) for other in values[1:]])
        return (_compare if node.data == "compare" else _call)(tokens[0].lower(), *values)

    def _path(self, text: str, variables: dict[str, _Resolve]) -> _Value:
        if text.lower() in _CONSTANTS:
            return _literal(*_CONSTANTS[text.lower()])
        path, read = self._resolve(text, variables)
        if text.partition("/")[0] in variables:
            return _Value(path.kind, read, member_path=path)
        return _Value(path.kind, read, path=path)

    def _resolve(
        self, text: str, variables: dict[str, _Resolve]
    ) -> tuple[Path, Callable[[_Scope], Any]]:
        first, *rest = steps_of(text)
        if first in variables:
            path = variables[first](rest).inside(first, operator.itemgetter(first))
            return path, path.read
        path = self._path_of([first, *rest])
        self.paths[path.name] = None
        return path, lambda scope: path.read(scope[""])

    def _quantify(
        self, tokens: list[Token], body: list[_Node], variables: dict[str, _Resolve], depth: int
    ) -> _Value:
        owner, _, word = tokens[0].rpartition("/")
        if word.lower() not in ("any", "all") or len(tokens) - 1 != len(body):
            raise _invalid(f"'{tokens[0]}' is not used as 'property/any(x: condition)'.")
        path, members = self._resolve(owner, variables)
        if path.member is None:
            raise _invalid(f"'{owner}' is not a collection.")
        if not body:
            filled = path._replace(name=f"{path.name}/any", read=lambda row: bool(path.read(row)))
            hints: tuple[Hint, ...] = () if variables else (Bound(filled, low=True, high=True),)
            return _Value("boolean", lambda scope: bool(members(scope)), hints=hints)
        name = str(tokens[1])
        combine = any if word.lower() == "any" else all
        test = self.condition(body[0], variables | {name: path.member}, depth)
        hint = test.member_hint if combine is any and not variables else None
        return _Value(
            "boolean",
            lambda scope: combine(test.read(scope | {name: m}) for m in members(scope) or ()),
            hints=(_in_some_member(path, name, hint),) if hint else (),
        )


def _in_some_member(collection: Path, variable: str, hint: Piece) -> Piece:
    def joined(row: Any) -> str:
        return "\0".join(hint.path.read({variable: m}) or "" for m in collection.read(row) or ())

    path = hint.path._replace(name=f"{collection.name}/*/{hint.path.name}", read=joined)
    return Piece(path, hint.text)


def _member_hint(whole: _Value, part: _Value) -> Piece | None:
    text = part.read({}) if part.is_literal and part.kind == "string" else None
    return Piece(whole.member_path, text) if whole.member_path and text else None


def _read_literal(token: Token) -> _Value:
    if token.type == "STRING":
        return _literal("string", token[1:-1].replace("''", "'").casefold())
    if token.type == "NUMBER":
        return _literal("number", float(token))
    try:
        return _literal("date-time", parse_time(token.upper()))
    except ValueError:
        raise _invalid(f"'{token}' is not a valid time.") from None


def _logic(word: str, parts: list[_Value]) -> _Value:
    if word == "negate":
        return _negated(parts[0])
    tests = [part.read for part in parts]
    if_true, if_false = [part.hints for part in parts], [part.hints_if_false for part in parts]
    if word == "either":
        return _Value(
            "boolean",
            lambda scope: any(test(scope) for test in tests),
            hints=(Either(if_true),),
            hints_if_false=tuple(chain(*if_false)),
        )
    return _Value(
        "boolean",
        lambda scope: all(test(scope) for test in tests),
        hints=tuple(chain(*if_true)),
        hints_if_false=(Either(if_false),),
    )


def _negated(condition: _Value) -> _Value:
    return _Value(
        "boolean",
        lambda scope: not condition.read(scope),
        hints=condition.hints_if_false,
        hints_if_false=condition.hints,
    )


def _compare(name: str, left: _Value, right: _Value) -> _Value:
    if name not in _COMPARISONS:
        raise Lacking(f"its `$filter` has no operator {name!r}. It has: {', '.join(_COMPARISONS)}.")
    left, right = _as_kind(left, right.kind), _as_kind(right, left.kind)
    kinds = {left.kind, right.kind}
    if "null" not in kinds and (len(kinds) > 1 or kinds & {"object", "array", "untyped"}):
        raise _invalid(f"'{name}' cannot compare {left.kind} with {right.kind}.")
    compare, takes_null = _COMPARISONS[name], name in ("eq", "ne")

    def test(scope: _Scope) -> bool:
        one, other = left.read(scope), right.read(scope)
        return (takes_null or (one is not None and other is not None)) and compare(one, other)

    member_hint = _member_hint(left, right) if name == "eq" else None
    inside = tuple(_bounds(name, left, right))
    # A bound includes its ends, which fail `gt` and `lt` although they are not outside it.
    outside = () if name in ("gt", "lt") else tuple(map(Outside, inside))
    if name == "ne":
        return _Value("boolean", test, hints=outside, hints_if_false=inside)
    return _Value("boolean", test, hints=inside, hints_if_false=outside, member_hint=member_hint)


def _as_kind(value: _Value, kind: str) -> _Value:
    """An open property takes the kind that it meets. An event's time meets a quoted one."""
    if value.kind == "untyped" and kind in _OPEN_KINDS:

        def read(scope: _Scope) -> Any:
            held = comparable(kind, value.read(scope))
            return held if isinstance(held, _OPEN_KINDS[kind]) else None

        return _Value(kind, read)
    if kind == "date-time-local" and value.kind == "string" and value.is_literal:
        with suppress(ValueError):
            return _literal(kind, parse_time(value.read({}).upper()))
    return value


def _bounds(name: str, left: _Value, right: _Value) -> Iterator[Bound]:
    if left.path and right.is_literal and right.kind != "null":
        value = right.read({})
        low, high = name not in ("lt", "le"), name not in ("gt", "ge")
        yield Bound(left.path, value if low else None, value if high else None)


def _call(name: str, *values: _Value) -> _Value:
    arity = _ARITIES.get(name)
    if arity is None:
        known = ", ".join(_ARITIES)
        raise Lacking(f"its `$filter` has no function {name!r}. It has: {known}.")
    values = tuple(_as_kind(value, "string") for value in values)
    if [value.kind for value in values] != ["string"] * arity:
        raise _invalid(f"'{name}' takes {arity} string argument(s).")
    if arity == 1:
        return values[0]  # text is compared in any case already
    (whole, part), holds = values, _TEXT_TESTS[name]

    def test(scope: _Scope) -> bool:
        text, piece = whole.read(scope), part.read(scope)
        return text is not None and piece is not None and holds(text, piece)

    if not (whole.path and part.is_literal and (known := part.read({}))):
        return _Value("boolean", test, member_hint=_member_hint(whole, part))
    if name == "startswith":
        return _Value("boolean", test, hints=(Bound(whole.path, known, known + "\U0010ffff"),))
    return _Value("boolean", test, hints=(Piece(whole.path, known),))
