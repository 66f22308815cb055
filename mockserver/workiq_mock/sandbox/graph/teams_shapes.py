"""How teams, channels, chats, their members and their messages appear."""

import json
from base64 import urlsafe_b64encode
from datetime import datetime
from typing import NamedTuple

from workiq_contract import JsonObject
from workiq_mock.sandbox.company import ids
from workiq_mock.sandbox.company.clock import iso
from workiq_mock.sandbox.company.directory import Person, Team
from workiq_mock.sandbox.company.kinds.teams import EMOJI, Message, Thread
from workiq_mock.sandbox.graph.shapes import Shape
from workiq_mock.sandbox.rendering.teams_html import teams_html

_REACTION_NAMES = {emoji: name.title() for name, emoji in EMOJI.items()}


class Chat(NamedTuple):
    """A chat as one of its members sees it."""

    thread: Thread
    read_until: datetime
    is_hidden: bool


class Member(NamedTuple):
    person: Person
    of: Team | Thread
    is_owner: bool

    @property
    def id(self) -> str:
        """Not the user's id, although agents mistake it for that."""
        parts = f"0##0##{ids.TENANT_ID}##{self.of.id}##{self.person.id}"
        return urlsafe_b64encode(parts.encode()).decode()


def _stamp(moment: datetime | None) -> str | None:
    """Teams gives milliseconds, without the zeros at their end."""
    if moment is None:
        return None
    fraction = f".{moment.microsecond // 1000:03}".rstrip("0.")
    return iso(moment).replace("Z", f"{fraction}Z")


def _user(person_id: str, name: str | None) -> JsonObject:
    return {
        "id": person_id,
        "displayName": name,
        "userIdentityType": "aadUser",
        "tenantId": ids.TENANT_ID,
    }


def _identity(person: Person, *, named: bool = True) -> JsonObject:
    user = _user(person.id, person.name if named else None)
    typed = {"@odata.type": "#microsoft.graph.teamworkUserIdentity", **user}
    return {"application": None, "device": None, "user": typed}


def _sender(message: Message) -> JsonObject | None:
    return _identity(message.author) if message.author else None


def _body(message: Message) -> JsonObject:
    if message.event or message.deleted_at:
        return {"contentType": "html", "content": "<systemEventMessage/>" if message.event else ""}
    if message.written_body:
        return message.written_body
    text = message.shown_text
    if not (message.thread.team or message.mentioned or "\n" in text or "://" in text):
        return {"contentType": "text", "content": text}
    names = {f"@{person.name}": person.name for person in message.mentioned}
    return {"contentType": "html", "content": teams_html(text, names)}


def _mentions(message: Message) -> list[JsonObject]:
    return [
        {"id": number, "mentionText": person.name, "mentioned": _identity(person)}
        for number, person in enumerate(() if message.deleted_at else message.mentioned)
    ]


def _reactions(message: Message) -> list[JsonObject]:
    return [
        {
            "reactionType": reaction.emoji,
            "displayName": _REACTION_NAMES.get(reaction.emoji),
            "reactionContentUrl": None,
            "createdDateTime": _stamp(reaction.at),
            "user": _identity(reaction.person, named=False),
        }
        for reaction in message.reactions
    ]


def quotation(message: Message) -> JsonObject:
    """The attachment by which another message quotes this one."""
    quoted = {
        "messageId": message.id,
        "messagePreview": message.shown_text,
        "messageSender": _sender(message),
    }
    return {
        "id": message.id,
        "contentType": "messageReference",
        "content": json.dumps(quoted, ensure_ascii=False),
        **dict.fromkeys(("contentUrl", "name", "thumbnailUrl", "teamsAppId")),
    }


def _event_detail(message: Message) -> JsonObject | None:
    if not message.event:
        return None
    detail: JsonObject = {"@odata.type": f"#microsoft.graph.{message.event}EventMessageDetail"}
    if message.event == "chatRenamed":
        return detail | {"chatId": message.thread.id, "chatDisplayName": message.text}
    addresses = sorted(message.concerned or ())
    return detail | {"members": [_user(ids.guid("user", address), None) for address in addresses]}


def _message_type(message: Message) -> str:
    # `systemEventMessage` needs a Prefer header, which `fetch` cannot send.
    return "unknownFutureValue" if message.event else "message"


def _channel_identity(message: Message) -> JsonObject | None:
    team = message.thread.team
    return {"teamId": team.id, "channelId": message.thread.id} if team else None


def _message_link(message: Message) -> str | None:
    """Graph gives none for a message in a chat."""
    team, parent = message.thread.team, message.reply_to or message.id
    if team is None:
        return None
    return f"{message.web_url}&groupId={team.id}&createdTime={message.id}&parentMessageId={parent}"


def _channel_link(channel: Thread) -> str:
    return f"{channel.web_url}&groupId={channel.team.id}" if channel.team else ""


MEMBER = Shape[Member](
    "aadUserConversationMember",
    {
        "id": lambda member: member.id,
        "roles": lambda member: ["owner"] if member.is_owner else [],
        "displayName": lambda member: member.person.name,
        "visibleHistoryStartDateTime": "0001-01-01T00:00:00Z",
        "userId": lambda member: member.person.id,
        "email": lambda member: member.person.address,
        "tenantId": ids.TENANT_ID,
    },
    derived=True,
)
CHAT_MESSAGE = Shape[Message](
    "chatMessage",
    {
        "id": lambda message: message.id,
        "replyToId": lambda message: message.reply_to,
        "etag": lambda message: str(int(message.id) + message.revision - 1),
        "messageType": _message_type,
        "createdDateTime": lambda message: _stamp(message.created_at),
        "lastModifiedDateTime": lambda message: _stamp(message.modified_at),
        "lastEditedDateTime": lambda message: _stamp(message.edited_at),
        "deletedDateTime": lambda message: _stamp(message.deleted_at),
        "subject": lambda message: None if message.deleted_at else message.subject,
        "chatId": lambda message: None if message.thread.team else message.thread.id,
        "importance": "normal",
        "locale": "en-us",
        "webUrl": _message_link,
        "channelIdentity": _channel_identity,
        "eventDetail": _event_detail,
        "from": _sender,
        "body": _body,
        "mentions": _mentions,
        "reactions": _reactions,
    },
)
PREVIEW = Shape[Message](
    "chatMessageInfo",
    {
        "id": lambda message: message.id,
        "createdDateTime": lambda message: _stamp(message.created_at),
        "isDeleted": lambda message: message.deleted_at is not None,
        "messageType": _message_type,
        "eventDetail": _event_detail,
        "body": _body,
        "from": _sender,
    },
)
PIN = Shape[Message]("pinnedChatMessageInfo", {"id": lambda message: message.id})
PIN.link("message", CHAT_MESSAGE, lambda _, message: message)
CHAT = Shape[Chat](
    "chat",
    {
        "id": lambda chat: chat.thread.id,
        "topic": lambda chat: chat.thread.topic,
        "createdDateTime": lambda chat: _stamp(chat.thread.at),
        "lastUpdatedDateTime": lambda chat: _stamp(chat.thread.changed_at or chat.thread.at),
        "chatType": lambda chat: "oneOnOne" if chat.thread.is_one_on_one else "group",
        "webUrl": lambda chat: chat.thread.web_url,
        "tenantId": ids.TENANT_ID,
        "viewpoint": lambda chat: {
            "isHidden": chat.is_hidden,
            "lastMessageReadDateTime": _stamp(chat.read_until),
        },
    },
    on_select="migrationMode originalCreatedDateTime",
)
TEAM = Shape[Team](
    "team",
    {
        "id": lambda team: team.id,
        "displayName": lambda team: team.name,
        "description": lambda team: team.name,
        "internalId": lambda team: team.thread_id,
        "specialization": "none",
        "visibility": lambda team: "public" if team.readers is None else "private",
        "webUrl": lambda team: team.web_url,
        "tenantId": ids.TENANT_ID,
    },
    on_select="firstChannelName",
)
ASSOCIATED_TEAM = Shape[Team](
    "associatedTeamInfo",
    {"id": lambda team: team.id, "displayName": lambda team: team.name, "tenantId": ids.TENANT_ID},
)
CHANNEL = Shape[Thread](
    "channel",
    {
        "id": lambda channel: channel.id,
        "createdDateTime": lambda channel: _stamp(channel.at),
        "displayName": lambda channel: channel.topic,
        "description": lambda channel: channel.text or None,
        "email": "",
        "tenantId": ids.TENANT_ID,
        "webUrl": _channel_link,
        "membershipType": lambda channel: "private" if channel.is_private else "standard",
    },
    on_select="summary migrationMode originalCreatedDateTime",
)
