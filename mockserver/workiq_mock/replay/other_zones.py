"""Answers an `ask` from another time zone's recording, if neither side turns on the zone.

REST requires a zone and the CLI has none, so otherwise they could share no recording.
"""

import re
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from workiq_contract.results import UnexpectedShape
from workiq_contract.results.ask import read_ask
from workiq_mock.pipeline.calls import IncomingCall, Reply, Stage
from workiq_mock.replay.player import Player

_UTC_NAMES = (None, "UTC", "Etc/UTC", "GMT", "Etc/GMT")
_TURNS_ON_THE_ZONE = re.compile(
    r"""\b(?:
        today|tonight|tomorrow|yesterday|overnight|now|noon|midday|midnight|o'clock|eod|ago
      | (?:morning|afternoon|evening|night|hour|day|week|weekend|month|time|timezone)s?
      | (?:mon|tues|wednes|thurs|fri|satur|sun)days? | (?:this|last|next)\ (?:quarter|year)
      | calendar|schedule|scheduled|availability|upcoming|(?:am\ i|i'm|i\ am)\ (?:free|busy)
      | (?:my|next)\ (?:\w+\ )?(?:meeting|appointment|event)s?
      | when\b.{0,80}\b(?:meet|meeting|call|stand-?up|sync|review|start|begin|end|free|available)s?
      | \d{1,2}(?::\d\d|\ ?[ap]\.?m) | \d{4}-\d\d-\d\d(?:t\d\d)? | \d{1,2}/\d{1,2}
      | \d{1,2}(?:st|nd|rd|th)?\ (?:of\ )?MONTH | MONTH\.?\ \d{1,2}(?:st|nd|rd|th)?
      | heute|morgen|gestern|woche|aujourd|demain|hier|semaine|hoy|mañana|ayer|semana|hoje|amanhã
      | ontem|oggi|domani|ieri|settimana|vandaag|gisteren|i\ ?(?:dag|går|morgon)
    )\b | 今日|明日|昨日|今週|今天|明天|昨天|本周|오늘|내일|어제""".replace(
        "MONTH", "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
    ),
    re.IGNORECASE | re.VERBOSE,
)
_TIME_OF_DAY = re.compile(
    r"(?<![\d:])[012]?\d(?::[0-5]\d|h[0-5]\d\b|(?:\.[0-5]\d)?\s?(?:[ap]\.?m|uhr|uur)\b|[時点시])"
    r"|\b(?:klo?|klokken|ore|las)\.? [012]?\d\b",
    re.IGNORECASE,
)
_NOT_ITS_OWN_TIME = re.compile(
    r"“[^“”]*”|https?://\S+| \d{4} at \d\d?:\d\d(?=(?: [AP]M)?(?::|, says:) “)"
)
"""A quotation, a link, and the stamp that says when the quotation was written."""


def play_in_other_zones(
    call: IncomingCall, players: Sequence[Player], stages: Sequence[Stage]
) -> Reply | None:
    own_zone = call.arguments.get("timeZone")
    recorded = dict.fromkeys(zone for player in players for zone in _zones_open_to(call, player))
    zones = [zone for zone in recorded if zone != own_zone]
    asks_about_time = _TURNS_ON_THE_ZONE.search(str(call.arguments.get("question")))
    for zone in zones:
        has_same_clock = zone in _UTC_NAMES and own_zone in _UTC_NAMES
        if asks_about_time and not has_same_clock:
            continue
        moved = replace(call, arguments=call.arguments | {"timeZone": zone})
        for stage in stages:
            reply = stage(moved)
            if isinstance(reply, Reply) and (has_same_clock or not _tells_a_time(reply)):
                forms = (player.stored_form(moved) for player in players)
                scrubbed = next((f for f in forms if f and f is not moved.arguments), None)
                return replace(
                    reply,
                    recording=f"{reply.recording} (recorded in {zone or 'UTC'})",
                    stored_arguments=reply.stored_arguments or scrubbed,
                )
    return None


def _tells_a_time(reply: Reply) -> bool:
    """This shows what a question is about in any wording and language."""
    try:
        answer = read_ask(msgspec.json.decode(reply.result or b"{}")).text
    except UnexpectedShape:
        return False
    return bool(_TIME_OF_DAY.search(_NOT_ITS_OWN_TIME.sub("", answer)))


def _zones_open_to(call: IncomingCall, player: Player) -> list[str | None]:
    """One of the two zones must be a hint. Between two that callers chose, nothing is loose."""
    zones = (
        recording.arguments.get("timeZone")
        for recording in player.recordings
        if recording.tool == "ask" and (call.zone_is_hint or recording.zone_is_hint)
    )
    return [zone for zone in zones if zone is None or isinstance(zone, str)]
