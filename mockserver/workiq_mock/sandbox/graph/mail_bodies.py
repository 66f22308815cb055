"""A mail's body in each form that Graph gives. None is made before it is asked for."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from html import escape

from msgspec.structs import replace

from workiq_mock.sandbox.company.clock import zone_named
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.graph.outlook import preview
from workiq_mock.sandbox.rendering.html_text import html_to_text
from workiq_mock.sandbox.rendering.mail_html import Letter, Quoted, Sender, mail_html

_BODY_START = re.compile(r"<body\b[^<>]*>", re.IGNORECASE)
_BODY_END = re.compile(r"</body\s*>", re.IGNORECASE)
_PAGE_START = re.compile(r"<html\b", re.IGNORECASE)
_HEAD = '<head><meta http-equiv="Content-Type" content="text/html; charset=utf-8"></head>'


def text_as_html(text: str) -> str:
    return "<br>".join(escape(text, quote=False).splitlines())


def whole_html(mail: Mail) -> str:
    zone = zone_named(mail.author.time_zone)
    earlier = [_quoted(quoted, zone) for quoted in _thread_before(mail)]
    if mail.html is None or mail.protected:
        letter = Letter(mail.shown_text, _sender(mail), mail.conversation, mail.title, mail.style)
        return mail_html(letter._replace(earlier=earlier, weight=mail.weight))
    if earlier:
        quotes = mail_html(Letter("", Sender(mail.author.name), mail.conversation, earlier=earlier))
        own = _BODY_END.split(_BODY_START.split(mail.html, maxsplit=1)[-1])[0]
        return _BODY_START.sub(lambda start: start[0] + own, quotes, count=1)
    if _PAGE_START.search(mail.html) or _BODY_START.search(mail.html):
        return mail.html
    return f"<html>{_HEAD}<body>{mail.html}</body></html>"


def unique_html(mail: Mail) -> str:
    return whole_html(replace(mail, earlier=None))


def body_preview(mail: Mail) -> str:
    """As in Outlook, that of a short reply runs on into the mail that it quotes."""
    text = _own_text(mail)
    if quoted := next(_thread_before(mail), None):
        author = f"{quoted.author.name} <{quoted.author.address}>"
        text += f"\n{'_' * 32}\nFrom: {author}\nSubject: {quoted.title}\n\n{_own_text(quoted)}"
    return preview("\r\n".join(preview(text.lstrip()).splitlines()))


def _own_text(mail: Mail) -> str:
    """The `text` of a forwarded mail holds the original too, for searches to find."""
    if mail.html is not None and mail.earlier and not mail.protected:
        return html_to_text(mail.html)
    return mail.shown_text


def _thread_before(mail: Mail) -> Iterator[Mail]:
    """The newest first, as far as a protected one."""
    earlier = mail.earlier
    while earlier and not earlier.protected:
        yield earlier
        earlier = earlier.earlier


def _quoted(mail: Mail, zone: tzinfo) -> Quoted:
    to = "; ".join(f"{person.name} <{person.address}>" for person in mail.to)
    return Quoted(_sender(mail), mail.at.astimezone(zone), to, mail.title, _own_text(mail))


def _sender(mail: Mail) -> Sender:
    author = mail.author
    if not mail.company:
        return Sender(author.name, author.address, external=author.is_outsider)
    return Sender(author.name, author.address, author.title, author.phone, mail.company)
