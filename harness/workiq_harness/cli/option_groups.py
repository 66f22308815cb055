"""The options that several commands share. A command takes a whole group as one parameter."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import asdict

from workiq_harness.settings import ModelApi, Reasoning, Settings, TokenCache, load_settings
from workiq_mock.options import CallsFile, Flag, HttpPort, MockOptions, number

if TYPE_CHECKING:
    from workiq_harness.programs.model import ProgramModel
    from workiq_harness.programs.running import Ending
    from workiq_mock.mock import Mock

Text = str | None
Texts = tuple[str, ...]


class Group(Struct, frozen=True):
    """`title` heads the group's panel in the help. A field can be another group."""


class SignInOptions(Group, frozen=True):
    title = "Sign-in"

    account: Annotated[Text, Flag("--account EMAIL", "which of your accounts to use")] = None
    tenant_id: Annotated[Text, Flag("--tenant-id ID", "the tenant (default: the account's)")] = None
    client_id: Annotated[Text, Flag("--client-id ID", "your app registration, for --remote")] = None
    device_code: Annotated[bool | None, Flag("--device-code", "no local browser")] = None
    token_cache: Annotated[
        Text,
        Flag(
            "--token-cache KIND",
            "where --remote keeps tokens; file is plain text that only you can read "
            "(default: encrypted where the system offers it, or else memory)",
            choices=get_args(TokenCache),
        ),
    ] = None


class RouteOptions(Group, frozen=True):
    title = "Route"

    sign_in: SignInOptions
    local: Annotated[
        bool, Flag("--local", "your tenant, through the Work IQ CLI", one_of="target")
    ] = False
    remote: Annotated[
        bool, Flag("--remote", "your tenant, at the hosted server", one_of="target")
    ] = False
    timeout: Annotated[
        float | None,
        Flag(
            "--timeout SECONDS",
            "the longest wait for one call, or to connect (default: 330)",
            number(float, 0),
        ),
    ] = None


class TargetOptions(RouteOptions, frozen=True, kw_only=True):
    title = "Target (default: the sandbox)"

    mock: MockOptions
    command: Annotated[Text, Flag("--command CMD", "any stdio server", one_of="target")] = None
    url: Annotated[
        Text, Flag("--url URL", "any Streamable HTTP server; it is sent no token", one_of="target")
    ] = None
    cassettes: Annotated[
        Texts, Flag("--cassette FILE", "a cassette, or builtin:NAME; repeatable", one_of="target")
    ] = ()


class CreditOptions(Group, frozen=True):
    title = "Credits"

    max_credits: Annotated[
        float | None,
        Flag(
            "--max-credits N",
            "stop before the estimate's high end passes N (default: 500 when live)",
            number(float, 0),
        ),
    ] = None
    credit_range: Annotated[
        Text, Flag("--credit-range LOW-HIGH", "the price of ask and retrieve (default: 15-100)")
    ] = None


class ModelOptions(Group, frozen=True):
    title = "Model (default: offline and extractive)"

    model: Annotated[Text, Flag("--model NAME", "a model or an Azure deployment")] = None
    model_url: Annotated[Text, Flag("--model-url URL", "any OpenAI-compatible server")] = None
    model_api: Annotated[
        Text, Flag("--model-api API", "the API to use (default: chat)", choices=get_args(ModelApi))
    ] = None
    reasoning: Annotated[
        Text, Flag("--reasoning EFFORT", "how hard it thinks", choices=get_args(Reasoning))
    ] = None


class OwnTools(Group, frozen=True):
    title = "Your own tools"

    functions: Annotated[
        Texts,
        Flag("--function MODULE:NAME", "a Python function, from a module or .py file; repeatable"),
    ] = ()
    servers: Annotated[Texts, Flag("--mcp NAME=CMD_OR_URL", "another MCP server; repeatable")] = ()


class AgentOptions(Group, frozen=True):
    title = "Agent"

    models: ModelOptions
    credits: CreditOptions
    own_tools: OwnTools
    max_steps: Annotated[
        int | None, Flag("--max-steps N", "model steps (default: 20)", number(int, 1))
    ] = None
    max_seconds: Annotated[
        float | None,
        Flag("--max-seconds N", "the longest time for a question (default: 900)", number(float, 0)),
    ] = None
    time_zone: Annotated[
        Text, Flag("--time-zone ZONE", "an IANA name (default: this machine's)")
    ] = None


class PrivacyOptions(Group, frozen=True):
    title = "Privacy"

    keep_text: Annotated[
        bool,
        Flag(
            "--keep-text",
            "keep prose and names; secrets, ids, addresses and tenant hosts are still replaced",
        ),
    ] = False
    kept_labels: Annotated[
        Texts,
        Flag(
            "--keep-label LABEL",
            "a sensitivity label whose text --keep-text keeps; repeatable "
            "(default: Public, General)",
        ),
    ] = ()


class Program(Group, frozen=True):
    title = "The program after --"

    after_dashes: Texts | None = None
    """The program and its arguments, untouched. None if there is no `--`."""
    allowed_hosts: Annotated[
        Texts,
        Flag("--allow-host HOST", "let it reach HOST, such as its model's endpoint; repeatable"),
    ] = ()
    temp_home: Annotated[bool, Flag("--temp-home", "give it an empty HOME for the run")] = False


class ProgramOptions(Program, frozen=True):
    calls_file: CallsFile = None

    def run_against(self, mock: "Mock", model: "ProgramModel") -> "Ending":
        from workiq_harness.programs.running import run_program

        return run_program(
            mock,
            self.after_dashes or (),
            allowed_hosts=self.allowed_hosts,
            model=model,
            temp_home=self.temp_home,
            calls_file=self.calls_file,
        )


class ChatOptions(Group, frozen=True):
    title = "Options"

    target: TargetOptions
    agent: AgentOptions
    privacy: PrivacyOptions
    flow: Annotated[Text, Flag("--flow FILE", "save every step, for `harness view`")] = None


class RecordingOptions(Group, frozen=True):
    title = "Options"

    path: Annotated[str, Flag("CASSETTE", "the file to write")]
    target: TargetOptions
    agent: AgentOptions
    privacy: PrivacyOptions
    mode: Annotated[
        Literal["all", "missing"],
        Flag(
            "--mode MODE",
            "all sends every call (the default); missing replays what is there and sends the rest",
            choices=("all", "missing"),
        ),
    ] = "all"
    prune: Annotated[
        bool,
        Flag("--prune", "after a run with no failure, drop the recordings that it did not use"),
    ] = False
    model_hosts: Annotated[
        Texts,
        Flag(
            "--record-model HOST",
            "pass the program's model requests on to HOST, with its key, and store the turns; "
            "repeatable",
        ),
    ] = ()
    http: HttpPort = None
    questions: Annotated[
        Texts,
        Flag(
            "--ask QUESTION",
            "run the agent, and record its calls and model turns; repeatable",
            one_of="form",
        ),
    ] = ()
    recover: Annotated[
        bool, Flag("--recover", "save what unfinished runs recorded", one_of="form")
    ] = False


def settings_from(*groups: Group) -> Settings:
    return load_settings(_values_in(*groups))


def _values_in(*groups: Group) -> dict[str, Any]:
    values = {}
    for group in groups:
        for name, value in asdict(group).items():
            values.update(_values_in(value) if isinstance(value, Group) else {name: value})
    return values
