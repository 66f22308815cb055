"""`workiq ask` and `workiq agents`."""

from collections.abc import Iterator
from urllib.parse import quote

from workiq_contract import JsonObject, cli_output
from workiq_contract.chat import a2a
from workiq_contract.json_text import embedded_json
from workiq_contract.results import UnexpectedShape, read_as, text_of
from workiq_contract.results.ask import read_ask
from workiq_contract.service import DEFAULT_AGENT, HOST
from workiq_harness.programs.shims.cli_invocation import CommandFailed, Invocation
from workiq_mock.limits import MAX_MESSAGE_BYTES
from workiq_mock.pipeline.calls import IncomingCall

_PROMPT = "> "
_WAYS_OUT = ("exit", "quit", "/exit", "/quit")


def ask(cli: Invocation) -> int:
    """Each question after the first continues the conversation. Exits with 1 if any failed."""
    options, status = cli.options, 0
    conversation_id = options.conversation_id
    for question in _questions(cli):
        try:
            answer = read_ask(cli.call("ask", _arguments(cli, question, conversation_id)))
        except (CommandFailed, UnexpectedShape) as error:
            status = 1
            cli.print_failure(error)
            if options.json:
                cli.print_json(cli_output.unanswered(str(error)), indent=None)
            continue
        if options.json:
            cli.print_json(cli_output.answered(answer.text, answer.conversation_id), indent=None)
        else:
            cli.process.print(answer.text)
        if cli.takes("ask", "conversationId"):
            conversation_id = answer.conversation_id or conversation_id
    return status


def _arguments(cli: Invocation, question: str, conversation_id: str | None) -> JsonObject:
    options = cli.options
    if options.agent_name and not options.agent_id:
        options.agent_id = _agent_with(cli, "name", options.agent_name)["agentId"]
    given = {
        "question": question,
        "conversationId": conversation_id,
        "fileUrls": options.file_urls,
        "agentId": options.agent_id,
    }
    return {name: value for name, value in given.items() if value is not None}


def _questions(cli: Invocation) -> Iterator[str]:
    options = cli.options
    if options.question is not None:
        yield options.question
    elif options.words:
        yield " ".join(options.words)
    elif options.json:  # one object is printed, so all of the input is one question
        yield _as_text(cli.process.stdin().read(MAX_MESSAGE_BYTES))
    else:
        yield from _typed_questions(cli)


def _typed_questions(cli: Invocation) -> Iterator[str]:
    """A question a line, until the input ends or says to."""
    stdin = cli.process.stdin()
    cli.process.prompt(_PROMPT)
    waiting = _as_text(stdin.peek())
    if "\n" in waiting and _is_recorded(cli, waiting):
        yield waiting
        return
    has_asked = False
    while line := stdin.readline(MAX_MESSAGE_BYTES):
        question = _as_text(line)
        if question.casefold() in _WAYS_OUT:
            return
        if question:
            has_asked = True
            yield question
        cli.process.prompt(_PROMPT)
    if not has_asked:
        yield ""  # which gets the service's own error


def _is_recorded(cli: Invocation, question: str) -> bool:
    """0.1.0 took all piped lines as one question, and its cassettes must keep answering."""
    arguments = _arguments(cli, question, cli.options.conversation_id)
    call = IncomingCall(cli.served_name("ask"), arguments)
    return any(player.exact_queues(call) for player in cli.mock.players)


def _as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").strip()


def list_agents(cli: Invocation) -> int:
    """Microsoft's docs give an entry two lines, the second of which is the id."""
    agents = _agents(cli)
    if cli.options.json:
        cli.print_json(agents)
        return 0
    for agent in agents:
        cli.process.print(
            f"{agent.get('name')} ({agent.get('provider')})\n  {agent.get('agentId')}"
        )
    return 0


def show_card(cli: Invocation) -> int:
    """The card that A2A serves. Only the name of another agent than the default takes a call."""
    agent_id, url = cli.options.agent_id, f"https://{HOST}/a2a"
    if agent_id == DEFAULT_AGENT:
        card = a2a.V1_0.card(url)
    else:
        name = _agent_with(cli, "agentId", agent_id).get("name")
        card = a2a.V1_0.card(f"{url}/{quote(agent_id)}/", name)
    cli.print_json(card)
    return 0


def _agents(cli: Invocation) -> list[JsonObject]:
    listed = embedded_json(text_of(cli.call("list_agents", {})))
    return read_as(list[JsonObject], listed, "list_agents")


def _agent_with(cli: Invocation, key: str, wanted: str) -> JsonObject:
    for agent in _agents(cli):
        if str(agent.get(key)).casefold() == wanted.casefold():
            return agent
    raise CommandFailed(f"There is no agent {wanted!r}. Run: workiq agents list")
