"""Text that stays readable, with only its secrets, ids, addresses and tenant hosts replaced.

This serves a program's own words at every level, and results under `--keep-text`.
"""

import html
import re
from urllib.parse import unquote

from workiq_contract import private_shapes
from workiq_harness.scrubbing.links import Links
from workiq_harness.scrubbing.people import People
from workiq_harness.scrubbing.rewriting import rewritten
from workiq_harness.scrubbing.short_texts import remembered
from workiq_harness.scrubbing.spellings import encoded_like
from workiq_harness.scrubbing.stand_ins import StandIns, base64_like, from_base64

_ENTITY = r"&#?\w{1,8};"
_ESCAPED_BREAK = r"\\[nrt]|\\u0022"
_CHUNK = re.compile(rf"(?:{_ENTITY}|(?!{_ESCAPED_BREAK})\\|[^\s\"<>?&\\])++|{_ESCAPED_BREAK}")
_MAY_BE_PRIVATE = re.compile(r"[\d@%\\&!=]|[._]\w|\w{12}")
_BACKSLASHED = re.compile(r"\\u(?!00(?:22|5[Cc])|[Dd][89A-Fa-f])([0-9a-fA-F]{4})|\\([_.@/!+-])")
_PRIVATE = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "paging": rf"(?i:{private_shapes.PAGING_OPTION.pattern})=[^&\s]+",
            "sharing": private_shapes.SHARING_TOKEN.pattern,
            "thread": private_shapes.THREAD_ID.pattern,
            "address": private_shapes.ADDRESS.pattern,
            "domain": private_shapes.BARE_DOMAIN.pattern,
            "account": private_shapes.ACCOUNT_NAME.pattern,
            "host": f"(?i:{private_shapes.TENANT_HOST.pattern})",
            "guid": private_shapes.GUID.pattern,
            "opaque": private_shapes.OPAQUE.pattern,
        }.items()
    )
)
_holds_secret = remembered(private_shapes.SECRET.search)
_holds_base64 = remembered(private_shapes.BASE64.search)
_holds_private = remembered(_PRIVATE.search)


class KeptText:
    def __init__(self, stand_ins: StandIns, people: People, links: Links) -> None:
        self._stand_ins = stand_ins
        self._people = people
        self._links = links

    def scrub(self, text: str) -> str:
        return rewritten(text, private_shapes.LINK, self._tenant_link, self._between_links)

    def _tenant_link(self, link: re.Match[str]) -> str | None:
        if not self._links.names_a_tenant(link[0]):
            return None
        stand_in = self._links.link(link[0].replace("&amp;", "&"))
        return stand_in.replace("&", "&amp;") if "&amp;" in link[0] else stand_in

    def _between_links(self, text: str) -> str:
        if _holds_secret(text):
            text = private_shapes.SECRET.sub(self._secret, text)
        return _CHUNK.sub(self._chunk, text)

    def _secret(self, found: re.Match[str]) -> str:
        return (found["lead"] or "") + self._stand_ins.secret(found["value"] or found[0])

    def _chunk(self, found: re.Match[str]) -> str:
        """Peels off one encoding, and puts it back on if anything under it was replaced."""
        chunk = found[0]
        if not _MAY_BE_PRIVATE.search(chunk):
            return chunk
        if "%" in chunk and private_shapes.ENCODED_ITEM_ID.search(
            chunk
        ):  # decoded, `/` would split it
            return rewritten(
                chunk, private_shapes.ENCODED_ITEM_ID, self._encoded_item_id, self.scrub
            )
        if "%" in chunk and (plain := unquote(chunk)) != chunk:
            scrubbed = self.scrub(plain)
            return chunk if scrubbed == plain else encoded_like(chunk, scrubbed)
        if "&" in chunk and (plain := html.unescape(chunk)) != chunk:
            scrubbed = self.scrub(plain)
            return chunk if scrubbed == plain else html.escape(scrubbed, quote=False)
        if "\\" in chunk and (plain := _BACKSLASHED.sub(_unescaped, chunk)) != chunk:
            scrubbed = self.scrub(plain)
            return chunk if scrubbed == plain else scrubbed
        if not _holds_base64(chunk):
            return self._plain(chunk)
        return rewritten(chunk, private_shapes.BASE64, self._inside_base64, self._plain)

    def _encoded_item_id(self, found: re.Match[str]) -> str:
        return encoded_like(found[0], self._stand_ins.identifier(unquote(found[0])))

    def _inside_base64(self, encoded: re.Match[str]) -> str | None:
        hidden = from_base64(encoded[0])
        if hidden and (scrubbed := self.scrub(hidden)) != hidden:
            return base64_like(encoded[0], scrubbed)
        return None

    def _plain(self, text: str) -> str:
        if not _holds_private(text):
            return self._known_ids(text)
        return rewritten(text, _PRIVATE, self._private, self._known_ids)

    def _known_ids(self, text: str) -> str:
        """Ids of no telling shape are known by having stood in an id field."""
        return self._stand_ins.with_known_ids_replaced(text) if len(text) > 7 else text

    def _private(self, found: re.Match[str]) -> str:
        value = found[0]
        match found.lastgroup:
            case "paging":
                name, _, token = value.partition("=")
                return f"{name}={self._stand_ins.identifier(token)}"
            case "sharing":
                if link := from_base64(value.removeprefix("u!")):
                    return "u!" + base64_like("", self.scrub(link))
                return "u!" + self._stand_ins.scrambled(value)
            case "address":
                return self._people.address(value)
            case "domain":
                return "@" + self._people.domain(value[1:])
            case "host":
                return self._stand_ins.host(value)
            case "guid":
                return self._stand_ins.guid(value)
        return self._stand_ins.identifier(value)


def _unescaped(escape: re.Match[str]) -> str:
    return escape[2] or chr(int(escape[1], 16))
