"""How mails and their attachments appear."""

from base64 import b64encode
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from workiq_contract import JsonObject, observed
from workiq_mock.sandbox.company import ids
from workiq_mock.sandbox.company.clock import iso
from workiq_mock.sandbox.company.kinds.files import File
from workiq_mock.sandbox.company.kinds.mail import Mail, MeetingNotice, Upload
from workiq_mock.sandbox.graph.mail_bodies import body_preview, unique_html, whole_html
from workiq_mock.sandbox.graph.outlook import PREFERS_TEXT, names_and_addresses, recipient
from workiq_mock.sandbox.graph.shapes import Constant, Shape
from workiq_mock.sandbox.rendering.html_text import html_to_text

_Getters = dict[str, Callable[[Mail], Any] | Constant]
_RESPONSES = {
    "meetingAccepted": "accepted",
    "meetingTenativelyAccepted": "tentativelyAccepted",  # the misspelling is Graph's
    "meetingDeclined": "declined",
}


class Attachment(NamedTuple):
    id: str
    file: File | Upload
    at: datetime

    @property
    def size(self) -> int:
        return len(self.file.content) if isinstance(self.file, Upload) else self.file.size

    @property
    def is_readable(self) -> bool:
        is_protected = isinstance(self.file, File) and self.file.protected
        return not is_protected and self.size <= observed.MAX_BLOB_BYTES


def attachments_of(mail: Mail) -> list[Attachment]:
    address = mail.mailbox.owner.address
    return [
        Attachment(ids.outlook_id(address, "attachment", mail.id, file.id), file, mail.at)
        for file in mail.attachments
    ]


def internet_id(mail: Mail) -> str:
    """The same in every mailbox's copy."""
    domain = mail.author.address.partition("@")[2]
    return f"<{ids.hex_id(32, mail.conversation, iso(mail.at), mail.text)}@{domain}>"


def _is_inline(file: File | Upload) -> bool:
    return isinstance(file, Upload) and file.is_inline


def _has_attachments(mail: Mail) -> bool:
    return not all(map(_is_inline, mail.attachments))


def _conversation_index(mail: Mail) -> str:
    """22 bytes for the conversation, and 5 more for each reply."""
    steps = []
    while mail.earlier:
        steps.append(ids.hex_id(10, internet_id(mail)))
        mail = mail.earlier
    digits = "01" + ids.hex_id(42, mail.conversation) + "".join(reversed(steps))
    return b64encode(bytes.fromhex(digits)).decode()


def _classification(mail: Mail) -> str:
    return mail.classification or ("other" if mail.style == "newsletter" else "focused")


def _attachment_names(mail: Mail) -> str:
    return " ".join(file.title for file in mail.attachments)


def _notice(mail: Mail) -> MeetingNotice:
    return mail.meeting or MeetingNotice("none")


def _in_utc(moment: datetime | None) -> JsonObject | None:
    if moment is None:
        return None
    return {"dateTime": f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.0000000", "timeZone": "UTC"}


def _location(mail: Mail) -> JsonObject | None:
    name = _notice(mail).location
    return {"displayName": name, "locationType": "default"} if name else None


def _html(content: str) -> JsonObject:
    return {"contentType": "html", "content": content}


def _text(html: str) -> JsonObject:
    return {"contentType": "text", "content": html_to_text(html)}


ATTACHMENT = Shape[Attachment](
    "fileAttachment",
    {
        "@odata.mediaContentType": lambda row: row.file.content_type,
        "id": lambda row: row.id,
        "lastModifiedDateTime": lambda row: iso(row.at),
        "name": lambda row: row.file.title,
        "contentType": lambda row: row.file.content_type,
        "size": lambda row: row.size,
        "isInline": lambda row: _is_inline(row.file),
        "contentId": lambda row: row.file.content_id if isinstance(row.file, Upload) else None,
        "contentBytes": lambda row: (
            b64encode(row.file.content).decode() if row.is_readable else None
        ),
    },
    derived=True,
)
_SEARCHED: dict[str, Callable[[Mail], str]] = {
    "": lambda mail: f"{mail.title} {mail.shown_text} {names_and_addresses(mail.author)}",
    "subject": lambda mail: mail.title,
    "body": lambda mail: mail.shown_text,
    "from": lambda mail: names_and_addresses(mail.author),
    "to": lambda mail: names_and_addresses(*mail.to),
    "cc": lambda mail: names_and_addresses(*mail.cc),
    "bcc": lambda mail: names_and_addresses(*mail.bcc),
    "recipients": lambda mail: names_and_addresses(*mail.recipients),
    "participants": lambda mail: names_and_addresses(mail.author, *mail.recipients),
    "received": lambda mail: iso(mail.at),
    "sent": lambda mail: iso(mail.at),
    "attachment": _attachment_names,
    "attachmentnames": _attachment_names,
    "hasattachment": lambda mail: str(_has_attachments(mail)),
    "hasattachments": lambda mail: str(_has_attachments(mail)),
    "importance": lambda mail: "normal medium" if mail.importance == "normal" else mail.importance,
    "isread": lambda mail: str(mail.is_read),
    "category": lambda mail: " ".join(mail.categories),
    "kind": lambda mail: "meetings" if mail.meeting else "email",
}
_MESSAGE: _Getters = {
    "@odata.etag": lambda mail: mail.etag,
    "id": lambda mail: mail.id,
    "createdDateTime": lambda mail: iso(mail.at),
    "lastModifiedDateTime": lambda mail: iso(mail.changed_at or mail.at),
    "changeKey": lambda mail: mail.etag.split('"')[1],
    "categories": lambda mail: list(mail.categories),
    "receivedDateTime": lambda mail: iso(mail.at),
    "sentDateTime": lambda mail: iso(mail.at),
    "hasAttachments": _has_attachments,
    "internetMessageId": internet_id,
    "subject": lambda mail: mail.title,
    "bodyPreview": body_preview,
    "importance": lambda mail: mail.importance,
    "parentFolderId": lambda mail: mail.folder_id,
    "conversationId": lambda mail: mail.conversation,
    "conversationIndex": _conversation_index,
    "isRead": lambda mail: mail.is_read,
    "isDraft": lambda mail: mail.is_draft,
    "webLink": lambda mail: mail.web_url,
    "inferenceClassification": _classification,
    "body": lambda mail: _html(whole_html(mail)),
    "uniqueBody": lambda mail: _html(unique_html(mail)),
    "sender": lambda mail: recipient(mail.author),
    "from": lambda mail: recipient(mail.author),
    "toRecipients": lambda mail: [*map(recipient, mail.to)],
    "ccRecipients": lambda mail: [*map(recipient, mail.cc)],
    "bccRecipients": lambda mail: [*map(recipient, mail.bcc)],
    "replyTo": lambda mail: [*map(recipient, mail.reply_to)],
    "flag": lambda mail: {"flagStatus": mail.flag},
}
_EVENT_MESSAGE: _Getters = _MESSAGE | {
    "meetingMessageType": lambda mail: _notice(mail).type,
    "type": "singleInstance",
    "startDateTime": lambda mail: _in_utc(_notice(mail).start),
    "endDateTime": lambda mail: _in_utc(_notice(mail).end),
    "location": _location,
}
_ON_SELECT = "internetMessageHeaders uniqueBody"
_AS_TEXT: dict[str, Callable[[Mail], Any]] = {
    "body": lambda mail: _text(whole_html(mail)),
    "uniqueBody": lambda mail: _text(unique_html(mail)),
}


def _event_message(name: str, own: _Getters) -> Shape[Mail]:
    return Shape(name, _EVENT_MESSAGE | own, on_select=_ON_SELECT, derived=True)


MESSAGE = Shape[Mail](
    "message",
    _MESSAGE,
    on_select=_ON_SELECT,
    searched=_SEARCHED,
    preferred=dict.fromkeys(PREFERS_TEXT, _AS_TEXT),
)
EVENT_MESSAGE = _event_message("eventMessage", {})
_REQUEST = _event_message(
    "eventMessageRequest", {"meetingRequestType": "newMeetingRequest", "responseRequested": True}
)
_RESPONSE = _event_message(
    "eventMessageResponse", {"responseType": lambda mail: _RESPONSES[_notice(mail).type]}
)
MESSAGE.variant(_REQUEST, lambda mail: _notice(mail).type == "meetingRequest")
MESSAGE.variant(_RESPONSE, lambda mail: _notice(mail).type in _RESPONSES)
MESSAGE.variant(EVENT_MESSAGE, lambda mail: mail.meeting is not None)
MESSAGE.link("attachments", ATTACHMENT, lambda _, mail: attachments_of(mail))
