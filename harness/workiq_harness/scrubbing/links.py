"""Links and Graph paths: the route is kept, and whatever names somebody is replaced."""

import itertools
import json
import re
from collections.abc import Mapping
from functools import lru_cache, partial
from urllib.parse import quote, unquote, unquote_plus

from workiq_contract import private_shapes
from workiq_contract.graph_paths import resource_of, rewrite_path, split_options
from workiq_contract.json_text import embedded_json
from workiq_contract.vocabulary import (
    LINK_WORDS,
    PUBLIC_HOSTS,
    TIME_FIELDS,
    is_graph_name,
    is_schema_name,
)
from workiq_harness.scrubbing.people import People
from workiq_harness.scrubbing.searched_words import without_possible_names
from workiq_harness.scrubbing.short_texts import remembered
from workiq_harness.scrubbing.spellings import encoded_like
from workiq_harness.scrubbing.stand_ins import StandIns, is_file_name

_PARTS = re.compile(
    r"(?P<scheme>https?://)(?:[^/?#]*@)?(?P<host>[^/?#:]*)(?::\d+)?(?P<rest>.*)", re.I | re.DOTALL
)
_GRAPH_HOST = "graph.microsoft.com"
_SHORT_LINK_HOSTS = ("1drv.ms", "onedrive.live.com", "forms.office.com")
_GRAPH_VERSION = re.compile(r"/(?:v1\.0|beta)\b|")
_GRAPH_TOKEN = re.compile(r"'((?:[^']|'')*)'|[^(),'{}]+")
_SEGMENT = re.compile(r"[^/#]+")
_DELTA_CALL = re.compile(r"delta\(token='(.*)'\)")
_CALL_SYNTAX = re.compile(r"[(){}]")
_FUNCTION_CALL = re.compile(r"[a-z][A-Za-z.]*\((?:'.*'|\w+=.*)?\)")
_FIELD_LISTS = ("$select", "$orderby", "$expand", "$count")


class Links:
    """The links of one call.

    `echoes` maps the parts of the request to their stored form, because next links repeat them.
    `place` names the call, for the stand-ins of values that are new on every run.
    """

    def __init__(
        self, stand_ins: StandIns, people: People, place: str, echoes: Mapping[str, str]
    ) -> None:
        self.echoes = echoes
        self._stand_ins = stand_ins
        self._people = people
        self._place = place
        self._ordinals = itertools.count()
        self._reference_keys: dict[str, str] = {}

    def per_call(self, real: str) -> str:
        return self._stand_ins.per_call(real, f"{self._place} {next(self._ordinals)}")

    def reference_key(self, real: str, target: str) -> str:
        """An `ask` citation's key. It follows the target, so that it is the same on every run."""
        attempts = itertools.count()
        while real not in self._reference_keys:
            key = self._stand_ins.vault.derive("reference", f"{next(attempts)} {target}", 3).hex()
            if key not in self._reference_keys.values():
                self._reference_keys[real] = key
        return self._reference_keys[real]

    def names_a_tenant(self, link: str) -> bool:
        parts = _PARTS.fullmatch(link)
        host = parts["host"].lower() if parts else ""
        return (
            host in PUBLIC_HOSTS
            or host in _SHORT_LINK_HOSTS
            or bool(private_shapes.TENANT_HOST.fullmatch(host))
        )

    def link(self, real: str) -> str:
        parts = _PARTS.fullmatch(real)
        if parts is None:
            return self._stand_ins.identifier(real)
        if parts["host"].lower() == _GRAPH_HOST:
            version = _GRAPH_VERSION.match(parts["rest"])
            root = version[0] if version else ""
            path = self.graph_path(parts["rest"].removeprefix(root))
            return f"{parts['scheme']}{_GRAPH_HOST}{root}{path}"
        if private_shapes.SECRET.search(unquote(real)) or ".webhook." in parts["host"]:
            return self.pre_authenticated(real)
        rest, _, fragment = parts["rest"].partition("#")
        if re.fullmatch("[0-9a-f]{6}", fragment):
            target = real.removesuffix(f"#{fragment}")
            return f"{self.link(target)}#{self.reference_key(fragment, target)}"
        stand_in = parts["scheme"] + self._stand_ins.host(parts["host"])
        stand_in += rewrite_path(rest, self._web_resource, self._web_option)
        if fragment:
            stand_in += "#" + self._web_part(fragment)
        if self._stand_ins.vault.table("real").get(stand_in, real) != real:
            # Short names can draw the same filler, but two links must never be one.
            stand_in += f"{'&' if '?' in rest else '?'}e={self._stand_ins.scrambled('0' * 8, real)}"
        return self._stand_ins.remember(stand_in, real)

    def pre_authenticated(self, real: str) -> str:
        """Such a link works without signing in. Nothing of it is kept or remembered."""
        return f"https://files.example/{self._stand_ins.secret(resource_of(real))}"

    def graph_path(self, real: str) -> str:
        """Every part is remembered by itself, so the path works however a program rebuilds it."""
        is_delta = "delta" in resource_of(real)
        return rewrite_path(real, self._resource, partial(self._graph_option, is_delta=is_delta))

    def _resource(self, spelled: str) -> str:
        if ":" not in spelled:
            return self._route(spelled)
        # Between two colons stand a drive's own folder and file names, whatever they look like.
        # So the pieces come in fours: a route, a colon, those names, and a colon.
        pieces = re.split(r"(?<=[a-z}])(:(?=/|$))", spelled)
        scrubs = itertools.cycle([self._route, self._route, self._named_path, self._route])
        return "".join(scrub(piece) for scrub, piece in zip(scrubs, pieces, strict=False))

    def _route(self, spelled: str) -> str:
        return _SEGMENT.sub(lambda segment: self._graph_segment(segment[0]), spelled)

    def _named_path(self, spelled: str) -> str:
        def name(segment: str) -> str:
            value = unquote(segment)
            if not value or value in self.echoes or value.startswith("{"):
                return self._graph_segment(segment)
            if is_file_name(value):
                return _respelled(segment, value, self._stand_ins.name_of_thing(value))
            return _respelled(segment, value, self._stand_ins.identifier(value))

        return "/".join(map(name, spelled.split("/")))

    def _graph_segment(self, spelled: str) -> str:
        if spelled in ("", ":"):
            return spelled
        segment = unquote(spelled)
        if delta := _DELTA_CALL.fullmatch(segment):
            token = self.echoes.get(segment) or f"delta(token='{self.per_call(delta[1])}')"
            return _respelled(spelled, segment, token)
        if segment in self.echoes or not _CALL_SYNTAX.search(segment):
            return _respelled(spelled, segment, self._path_name_or_value(segment))
        return _respelled(spelled, segment, _GRAPH_TOKEN.sub(self._graph_token, segment))

    def _graph_token(self, token: re.Match[str]) -> str:
        if token[1] is not None:
            return f"'{self._path_value(token[1])}'"
        name, equals, value = token[0].partition("=")
        if equals and _is_standard(name):
            return f"{name}={self._graph_value(value)}"
        return self._path_name_or_value(token[0])

    def _path_name_or_value(self, part: str) -> str:
        is_name = part not in self.echoes and _is_standard(part)
        return part if is_name else self._path_value(part)

    def _path_value(self, value: str) -> str:
        """A folder, list or site that the program has named may be called after somebody."""
        if value in self.echoes and not (
            _is_standard(value.rstrip(":")) or _FUNCTION_CALL.fullmatch(value)
        ):
            return self._echo(value, is_search=True)
        return self._graph_value(value)

    def _graph_value(self, value: str) -> str:
        if value in self.echoes:
            return self._echo(value)
        if not value or is_schema_name(value):
            return value
        if private_shapes.ADDRESS.fullmatch(value):
            return self._people.address(value)
        return self._stand_ins.identifier(value)

    def _echo(self, value: str, *, is_search: bool = False) -> str:
        return without_possible_names(self.echoes[value], self._stand_ins, is_search=is_search)

    def _graph_option(self, spelled: str, *, is_delta: bool) -> str:
        if not spelled:
            return spelled
        spelled_name, equals, spelled_value = spelled.partition("=")
        name, _, value = _decoded_option(spelled)
        if value in self.echoes:
            stand_in = self._echo(value, is_search=name.lower().lstrip("$") == "search")
        elif private_shapes.PAGING_OPTION.search(name) or (name == "token" and is_delta):
            stand_in = self.per_call(value)
        elif private_shapes.SECRET_FIELD.search(name):
            stand_in = self._stand_ins.secret(value)
        elif _is_structure(name, value):
            stand_in = value
        else:
            stand_in = self._graph_value(value)
        kept_name = _respelled(spelled_name, name, self._graph_value(name))
        spelled_stand_in = _respelled(spelled_value, value, stand_in)
        if " " not in spelled_value:
            spelled_stand_in = spelled_stand_in.replace(" ", "+")
        return kept_name + equals + spelled_stand_in

    def _web_resource(self, spelled: str) -> str:
        return "/".join(map(self._web_part, spelled.split("/")))

    def _web_option(self, spelled: str) -> str:
        name, equals, value = spelled.partition("=")
        if name == "q" and value:
            return "q=" + self._people.name(unquote_plus(value)).replace(" ", "+")
        return self._web_part(name) + equals + self._web_part(value)

    def _web_part(self, spelled: str) -> str:
        value = unquote(spelled)
        stand_in = self._web_value(value)
        return spelled if stand_in == value else _percent_encoded(spelled, stand_in)

    def _web_value(self, value: str) -> str:
        if not value or value in LINK_WORDS:
            return value
        if isinstance(context := embedded_json(value), dict):
            pairs = {self._web_value(k): self._web_value(str(v)) for k, v in context.items()}
            return json.dumps(pairs, separators=(",", ":"))
        if private_shapes.ADDRESS.fullmatch(value):
            return self._people.address(value)
        if value.isalpha() or " " in value or is_file_name(value):
            return self._stand_ins.name_of_thing(value).rstrip(".")
        return self._stand_ins.identifier(value.replace("\\", ""))  # Markdown escapes `_`


@remembered
def _decoded_option(spelled: str) -> tuple[str, str, str]:
    return split_options(spelled)[0].partition("=")


@lru_cache(maxsize=4096)
def _is_standard(name: str) -> bool:
    return is_schema_name(name.removeprefix("Edm.")) or is_graph_name(name)


def _is_structure(name: str, value: str) -> bool:
    if name in ("$top", "$skip"):
        return value.isdecimal() and len(value) < 7
    if name in TIME_FIELDS:
        return bool(private_shapes.TIMESTAMP.fullmatch(value))
    return name in _FIELD_LISTS and all(map(_is_standard, re.split("[, ]", value)))


def _respelled(spelled: str, value: str, stand_in: str) -> str:
    return spelled if stand_in == value else encoded_like(spelled, stand_in)


def _percent_encoded(spelled: str, stand_in: str) -> str:
    return encoded_like(spelled, stand_in) if "%" in spelled else quote(stand_in, "!$*+,:=@/{}")
