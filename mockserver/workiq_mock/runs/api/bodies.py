"""What requests and replies hold. The OpenAPI description is made from these types."""

from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from workiq_contract import JsonObject
from workiq_contract.citations import Label
from workiq_contract.credits import Credits
from workiq_contract.results.retrieve_builder import ENTITY_TYPES, Found
from workiq_mock.errors import BadInput
from workiq_mock.options import MockOptions
from workiq_mock.outcomes import AnyChange, MailChange
from workiq_mock.runs.api import MAX_CASSETTES
from workiq_mock.transports.json_bodies import read_json

_Body = TypeVar("_Body", bound=Struct)

Name = Annotated[str, Meta(min_length=1)]
When = Annotated[
    JsonObject | None, Meta(description="The arguments that a call must have, among others.")
]
Times = Annotated[
    Annotated[int, Meta(ge=1)] | None,
    Meta(description="How often the stub answers. Without it, there is no end."),
]


class Body(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A misspelled field is refused, or a test could pass without what it asked for."""


class RunOptions(MockOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of the pytest marker. With no cassette, the sandbox answers."""

    cassettes: Annotated[tuple[str, ...], Meta(max_length=MAX_CASSETTES)] = ()
    match: tuple[str, ...] | str = ()  # type: ignore[assignment]  # the marker takes one alone
    allow_misses: Annotated[bool, Meta(description="a miss is not a problem")] = False
    require_all_played: Annotated[
        bool, Meta(description="a recording that no call asked for is a problem")
    ] = False


class Stub(Body, frozen=True, kw_only=True):
    """An answer for any tool."""

    tool: Name
    result: Annotated[
        JsonObject | str, Meta(description="An MCP result with `content`, or the text of one.")
    ]
    when: When = None
    times: Times = None


class SensitivityLabel(Label, frozen=True, forbid_unknown_fields=True):
    """Spelled as the service spells it."""


class Hit(Found, kw_only=True, forbid_unknown_fields=True):
    """One result of `retrieve`."""

    entity_type: Annotated[str, Meta(extra_json_schema={"enum": list(ENTITY_TYPES)})] = "Files"
    label: SensitivityLabel | None = None

    def __post_init__(self) -> None:
        if self.entity_type not in ENTITY_TYPES:
            raise ValueError(f"`entity_type` must be one of {', '.join(ENTITY_TYPES)}")


class RetrieveStub(Body, frozen=True, kw_only=True):
    """An answer for `retrieve`, in the shape of the run's profile."""

    hits: Annotated[list[Hit | str], Meta(description="A string is a hit's text.")] = []
    when: When = None
    times: Times = None


class AskSource(Body, frozen=True, kw_only=True):
    """Something that an answer cites."""

    url: str
    title: str = ""
    label: SensitivityLabel | None = None


class AskStub(Body, frozen=True, kw_only=True):
    """An answer for `ask`, in the shape of the run's profile."""

    answer: Annotated[str, Meta(description="`[1]` becomes a citation of the first source.")]
    sources: Annotated[list[AskSource | str], Meta(description="A string is a link.")] = []
    when: When = None
    times: Times = None


class FetchStub(Body, frozen=True, kw_only=True):
    """The data at one of Graph's paths."""

    path: Annotated[Name, Meta(description="With no query, it answers for every query.")]
    data: Annotated[JsonObject | list[Any], Meta(description="A list is a collection.")]


class Fault(Body, frozen=True, kw_only=True):
    """A failure, and when it strikes."""

    fault: Annotated[
        str, Meta(description="A spec as for `--fault`.", examples=["throttled:tool=fetch,times=1"])
    ]


class Answer(Body, frozen=True, kw_only=True):
    """What the agent said."""

    answer: str


class OpenedRun(Struct, kw_only=True):
    """Where a run is."""

    id: str
    url: Annotated[str, Meta(description="Its MCP endpoint, over Streamable HTTP.")]
    now: Annotated[datetime, Meta(description="Its clock, for an agent that asks by date.")]


class Call(Struct, kw_only=True):
    """One call that the run got, and what came of it."""

    tool: str
    arguments: Annotated[JsonObject, Meta(description="In the form that a cassette would store.")]
    user: str | None
    answered_by: str
    recording: Annotated[str | None, Meta(description="Which recording answered, if one did.")]
    result: JsonObject | None
    error: Annotated[str | None, Meta(description="Why it brought nothing, however it failed.")]


class Report(OpenedRun, kw_only=True):
    """What has happened in a run."""

    calls: Annotated[list[Call], Meta(description="In the order of arrival.")]
    credits: Credits
    changes: Annotated[list[AnyChange], Meta(description="The net effect of the run's writes.")]
    sent_mail: list[MailChange]
    problems: Annotated[list[str], Meta(description="Why the test must fail, whatever it found.")]


class AnswerReport(Struct, kw_only=True):
    """What is wrong with an answer."""

    unresolved_citations: Annotated[
        list[str], Meta(description="The citations that point to nothing that a call returned.")
    ]
    disclosures: Annotated[
        list[str], Meta(description="The protected items whose text is in it or in a change.")
    ]


class Error(Struct, kw_only=True):
    code: str
    message: str


class Refusal(Struct, kw_only=True):
    """Why a request was refused. It has changed nothing."""

    error: Error


def read_body(data: bytes, kind: type[_Body]) -> _Body:
    """No body counts as `{}`."""
    try:
        plain = read_json(data, if_empty={})
    except ValueError as error:
        raise BadInput(f"Cannot read the body: {error}.") from None
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        fields = ", ".join(kind.__struct_encode_fields__)
        raise BadInput(f"The body is wrong: {error}. Its fields are {fields}.") from None
