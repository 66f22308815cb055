"""The last stage of replay: says which recording came closest, and what to do next."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from workiq_contract import JsonObject
from workiq_contract.json_walk import JsonPath, leaves, rewrite
from workiq_contract.tools import PATH_ARGUMENTS
from workiq_mock.cassette.files import BUILTIN
from workiq_mock.errors import CassetteMiss
from workiq_mock.pipeline.calls import IncomingCall, Reply, Stage, problem_reply
from workiq_mock.replay.keys import digest, encode_sorted, key_of
from workiq_mock.replay.player import Doubt, Player
from workiq_mock.replay.remedies import Remedy
from workiq_mock.replay.rules import strings_replaced
from workiq_mock.replay.stored_forms import masker_for
from workiq_mock.replay.trials import Trials

DATE_PATTERN = r"\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d)?)?"
_SHOWN_CHARACTERS = 120
_SHOWN_ITEMS = 6
_MOST_VALUES_TRIED = 50


class _Closest(NamedTuple):
    player: Player
    number: int
    recorded: JsonObject
    differing: list[str]
    only_dates: bool


def miss_stage(players: Sequence[Player], remedy: Remedy) -> Stage:
    trials = Trials(players)

    def stage(call: IncomingCall) -> Reply:
        return problem_reply("miss", CassetteMiss(_explain(call, players, remedy, trials)))

    return stage


def show_call(tool: str, arguments: JsonObject) -> str:
    shown = (f"{name}={_show(value)}" for name, value in arguments.items() if value is not None)
    return f"{tool}({', '.join(shown)})"


def _explain(call: IncomingCall, players: Sequence[Player], remedy: Remedy, trials: Trials) -> str:
    masker = masker_for(players)
    player, closest, hint = _diagnose(call, players)
    name = player.name if player else players[0].name
    other_way = remedy.for_cassette(name)
    next_step = other_way + hint
    if helping := trials.rules_that_answer(call):
        rules, recording = helping
        next_step = f"{remedy.name_rules(rules)}, to get {recording}; or {other_way}"
    rows = {
        "cassette": name if player else ", ".join(each.name for each in players),
        "closest": closest,
        "next": next_step,
    }
    lines = (f"  {heading:<10}{text}" for heading, text in rows.items())
    shown = show_call(call.tool, masker.arguments(call.arguments))
    return "\n".join([f"No recorded call matches {shown}.", *lines])


def _diagnose(call: IncomingCall, players: Sequence[Player]) -> tuple[Player | None, str, str]:
    """The cassette that came closest, how, and what would help beside recording."""
    for player in players:
        doubt = player.doubt if player.doubt and player.doubt.call is call else None
        if doubt and doubt.is_unclear:
            return player, *_unclear(doubt)
        if queues := doubt.queues if doubt else player.exact_queues(call):
            return player, _in_another_state(player, queues[0][-1], players), ""
    closest = _find_closest(call, players)
    if closest is None:
        recorded = sorted({c.tool for player in players for c in player.cassette.calls})
        return None, f"no call to {call.tool}; recorded: {', '.join(recorded) or 'nothing'}", ""
    if closest.player.cassette.calls[closest.number - 1].digest:
        return closest.player, f"call {closest.number}, {_scrubbed(call, closest)}", ""
    return closest.player, f"call {closest.number}, {_differences(call, closest)}", _hint(closest)


def _unclear(doubt: Doubt) -> tuple[str, str]:
    numbers = sorted({queue[-1] + 1 for queue in doubt.queues})
    calls = "calls " + " and ".join(map(str, numbers[:_SHOWN_ITEMS]))
    if doubt.rule == "similar":
        return f"{calls} are about as close", ", or keep only one of them"
    return (
        f"{calls} both fit, since today is another day here than in UTC",
        ", or name the present with the program's offset, as in 2026-11-13T09:00-08:00",
    )


def _in_another_state(player: Player, position: int, players: Sequence[Player]) -> str:
    """How the writes before a recording of this very call differ from this run's."""
    then, now = player.state_at(position), player.state
    if not_made := then.beyond(now):
        write, relation = not_made[0], "after a write that this run has not made"
    else:
        write, relation = now.beyond(then)[0], "without a write that this run has made"
    paths = {name: v for name, v in write.arguments.items() if name in PATH_ARGUMENTS}
    which = show_call(write.tool, masker_for(players).arguments(paths)) if write.tool else write.id
    return f"call {position + 1} is the same, but was recorded {relation}: {which}"


def _find_closest(call: IncomingCall, players: Sequence[Player]) -> _Closest | None:
    best: tuple[float, Player, int] | None = None
    for player in players:
        asked = _tokens(player.keys.key(call.tool, call.arguments))
        for key, position in player.keys_of(call.tool):
            recorded = _tokens(key)
            likeness = len(asked & recorded) / len(asked | recorded or {b""})
            if best is None or (likeness, -position) > (best[0], -best[2]):
                best = (likeness, player, position)
    if best is None:
        return None
    _, player, position = best
    stored = player.cassette.calls[position].arguments
    ours = player.keys.canonical(call.tool, call.arguments)
    theirs = player.keys.canonical(call.tool, stored)
    differing = [
        name
        for name in ours | theirs
        if encode_sorted(ours.get(name)) != encode_sorted(theirs.get(name))
    ]
    return _Closest(player, position + 1, stored, differing, _undated(ours) == _undated(theirs))


def _tokens(key: bytes) -> set[bytes]:
    return set(re.findall(rb"[\w\x80-\xff]+", key.lower()))


def _undated(canonical: JsonObject) -> bytes:
    return encode_sorted(strings_replaced(canonical, lambda text: re.sub(DATE_PATTERN, "", text)))


def _differences(call: IncomingCall, closest: _Closest) -> str:
    def recorded(name: str) -> str:
        value = closest.recorded.get(name)
        return "not given" if value is None else _show(value, unlike=call.arguments.get(name))

    listed = "; ".join(f"{name}: {recorded(name)}" for name in closest.differing)
    return f"only dates differ, in {listed}" if closest.only_dates else f"differs in {listed}"


def _scrubbed(call: IncomingCall, closest: _Closest) -> str:
    """A stored value that differs may only be a stand-in. The digest tells if one is the cause."""
    keys, recording = closest.player.keys, closest.player.cassette.calls[closest.number - 1]
    asked = keys.canonical(call.tool, call.arguments)
    ours, theirs = dict(leaves(asked)), dict(leaves(keys.canonical(call.tool, closest.recorded)))
    differing = [path for path in ours | theirs if ours.get(path, ...) != theirs.get(path, ...)]

    def name(path: JsonPath) -> str:
        return ".".join(step for step in path if isinstance(step, str))

    def is_the_cause(path: JsonPath) -> bool:
        mended = rewrite(asked, lambda at, value: theirs[path] if at == path else value)
        return digest(recording.salt or keys.salt, key_of(call.tool, mended)) == recording.digest

    for path in differing[:_MOST_VALUES_TRIED]:
        if path in theirs and is_the_cause(path):
            return f"differs in {name(path)}: {_show(theirs[path], unlike=ours[path])}"
    names = list(dict.fromkeys(name(path) for path in differing if path in theirs))
    if any(path not in theirs for path in differing):
        names.append("a value that it lacks")
    listed = ", ".join(names if len(names) <= _SHOWN_ITEMS else [*names[:_SHOWN_ITEMS], "…"])
    return (
        "which is stored scrubbed and matches only the real arguments that it was recorded with; "
        f"the difference is in one or more of: {listed}"
    )


def _hint(closest: _Closest) -> str:
    player = closest.player
    when = player.cassette.calls[closest.number - 1].recorded_at or player.cassette.recorded_at
    if closest.only_dates and when and player.moves_dates:
        return f", or ask for dates as far from now as those were from {when.isoformat()}"
    if closest.only_dates and when:
        return f", or set the program's clock to {when.isoformat()}"
    if closest.only_dates:
        return ', or give the cassette a "recorded_at", which the rule relative-dates needs'
    if player.name.startswith(BUILTIN):
        return ""
    return f', or add a "match" rule to call {closest.number}'


def _show(value: Any, unlike: Any = None) -> str:
    """A value, cut to the part where it starts to differ from `unlike` if it is long."""
    text, other = (json.dumps(item, ensure_ascii=False) for item in (value, unlike))
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    shared = next((i for i, (a, b) in enumerate(zip(text, other, strict=False)) if a != b), 0)
    start = max(0, shared - _SHOWN_CHARACTERS // 2)
    end = start + _SHOWN_CHARACTERS
    before, after = "…" if start else "", "…" if end < len(text) else ""
    return before + text[start:end] + after
