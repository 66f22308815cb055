"""Puts a new mail in the mailboxes of its sender and its recipients."""

from collections.abc import Iterable

from msgspec.structs import replace

from workiq_mock.sandbox.company import ids
from workiq_mock.sandbox.company.directory import Mailbox, Person
from workiq_mock.sandbox.company.kinds.mail import Mail, MeetingNotice
from workiq_mock.sandbox.company.kinds.mail_folders import DRAFTS, SENT, folder_id
from workiq_mock.sandbox.view import Run


def blank_draft(run: Run, sender: Person) -> Mail:
    """It is in no mailbox until it is added to the run."""
    seed = run.new_seed()
    mailbox = run.company.directory.mailboxes.get(sender.address) or Mailbox(sender, frozenset())
    return Mail(
        id=ids.outlook_id(sender.address, seed),
        title="",
        at=run.now,
        author=sender,
        readers=mailbox.readers,
        mailbox=mailbox,
        folder=DRAFTS,
        folder_id=folder_id(mailbox, DRAFTS),
        to=(),
        conversation=ids.conversation_id(seed),
        is_draft=True,
    )


def send(run: Run, draft: Mail, *, keep: bool = True) -> None:
    place = folder_id(draft.mailbox, SENT)
    sent = replace(draft, is_draft=False, folder=SENT, folder_id=place, revision=draft.revision + 1)
    run.outbox.append(sent)
    if keep:
        run.add(sent)
    # A flag's dates are the sender's own, like the flag.
    shared = {name: value for name, value in sent.unmodelled.items() if name != "flag"}
    for copy in replace(sent, unmodelled=shared).received_copies(run.company.directory):
        run.add(copy)


def deliver(
    run: Run,
    sender: Person,
    to: Iterable[Person],
    subject: str,
    text: str = "",
    *,
    cc: Iterable[Person] = (),
    meeting: MeetingNotice | None = None,
    thread: str | None = None,
) -> None:
    """Sends a mail that Outlook writes itself. Mails with one `thread` share a conversation."""
    blank = blank_draft(run, sender)
    draft = replace(blank, title=subject, text=text, to=tuple(to), cc=tuple(cc), meeting=meeting)
    if thread:
        draft = replace(draft, conversation=ids.conversation_id(thread))
    if draft.recipients:
        send(run, draft)
