"""A run on a small company, and an agent that calls it in this process."""

from pathlib import Path

from support.recording import Client
from workiq_contract.errors import read_failure
from workiq_contract.results.fetch import read_fetch
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.runs.run import Run

MILL = str(Path(__file__).parents[1] / "outcomes" / "mill.toml")
ADA, BEN, CY = "ada@mill.example", "ben@mill.example", "cy@mill.example"
WEEK = "/me/calendarView?startDateTime=2026-07-07&endDateTime=2026-07-14"
_PATH_ARGUMENTS = {"create_entity": "parentUrl", "do_action": "actionUrl"}


def mill(*cassettes, **options):
    options = {"sandbox_file": MILL, "allow_writes": True, "now": "2026-07-07T08:00:00Z"} | options
    return Run(*cassettes, **options).start()


def to(*addresses):
    return [{"emailAddress": {"address": address}} for address in addresses]


def at(time):
    return {"dateTime": f"2026-07-08T{time}:00", "timeZone": "W. Europe Standard Time"}


def letter(text="Hello", recipient=BEN, kind="Text", **more):
    body = {"contentType": kind, "content": text}
    return {"subject": "Oats", "body": body, "toRecipients": to(recipient), **more}


class Agent:
    """Every call must succeed. `call` is for one that may not."""

    def __init__(self, run, user=None):
        self.run, self._user = run, user
        self.call = Client(self)

    @property
    def identity(self):
        return self.run.mock.identity

    def answer(self, call):
        return self.run.mock.answer(IncomingCall(call.tool, call.arguments, self._user))

    def write(self, tool, path, body=None, **more):
        arguments = {_PATH_ARGUMENTS.get(tool, "entityUrl"): path, **more}
        result = self.call(tool, **arguments, **({} if body is None else {"jsonBody": body}))
        assert read_failure(result) is None, result
        return result.get("structuredContent", {}).get("data")

    def do(self, path, body=None):
        return self.write("do_action", path, body or {})

    def create(self, path, body):
        """Gives the new item's path."""
        return f"{path}/{self.write('create_entity', path, body)['id']}"

    def update(self, path, body):
        etag = {"If-Match": self.items(path)[0]["@odata.etag"]} if "planner" in path else None
        return self.write("update_entity", path, body, headers=etag)

    def delete(self, path):
        return self.write("delete_entity", path)

    def items(self, path):
        page = read_fetch(self.call("fetch", entityUrls=[path])).pages[0]
        assert page.failure is None
        return page.items

    def id_of(self, path, title):
        return next(item["id"] for item in self.items(path) if title in item.values())

    def mail(self, subject):
        return f"/me/messages/{self.id_of('/me/messages', subject)}"

    def event(self, subject):
        return f"/me/events/{self.id_of(WEEK, subject)}"
