"""How well the sandbox answers everyday questions that were written without sight of its data.

Run it with `python tests/benchmarks/score_questions.py tune|held-out [FOLDER] [-v]`.
Work on the search with `tune` only: the failures of `held-out` spoil it for whoever reads them.
"""

import argparse
import json
import re
import tomllib
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from workiq_contract.results.ask import read_ask
from workiq_contract.results.fetch import read_fetch
from workiq_contract.results.retrieve import read_retrieval
from workiq_mock.assembly import OfflineMock
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.pipeline.log import CallLog

FOLDER = Path(__file__).parents[1] / "sandbox" / "questions"
NOW = "2026-11-13T09:00:00Z"
NOT_RECEIVED = ("Sent Items", "Drafts", "Outbox", "Deleted Items", "Junk Email")
LISTED_AT = {"/teams": "/me/joinedTeams", "/sites": "/sites?search=*"}
STEP = re.compile(r"/\{([^}]*)\}")
CITATION = re.compile(r"\[\d+\]\((\S+?)#\w+\)")
LINK_TARGET = re.compile(r"\]\(\S+\)")
NOT_A_COUNT = re.compile(r"\[\d+\]|“.*?”|\d+:\d+|\d{4}-[\d-]+|\d+ November|November \d+")
FREE = "free|available"
BUSY = "not free|not available|busy"
NUMBERS = "no|zero one two three four five six seven eight nine ten".split()


class Company:
    def __init__(self, **options):
        self.mock = OfflineMock(MockOptions(now=NOW, **options), CallLog())

    def call(self, tool, **arguments):
        reply = self.mock.answer(IncomingCall(tool, arguments, None))
        assert reply.error is None, reply.error
        return json.loads(reply.result)

    def hits(self, query):
        return read_retrieval(self.call("retrieve", query=query, strategy="copilot")).hits

    def fetch(self, path):
        """Every item at a path. A step `{}` stands for each member, and `{Name}` for one."""
        if step := STEP.search(path):
            head, tail = path[: step.start()], path[step.end() :]
            return [
                item
                for parent in self.fetch(LISTED_AT.get(head, head))
                if step[1] in ("", parent.get("displayName"))
                and parent.get("displayName") not in NOT_RECEIVED
                for item in self.fetch(f"{head}/{parent['id']}{tail}")
            ]
        items = []
        while path:
            page = read_fetch(self.call("fetch", entityUrls=[path])).pages[0]
            assert page.failure is None, (path, page.failure)
            items += page.items
            path = page.next_path
        return items

    def truth(self, question):
        """The links of the items that answer a look-up, found without any search."""
        items = [item for path in question["fetch"] for item in self.fetch(path)]
        if "messages" in question:
            items = [item for item in items if is_wanted(item, question["messages"])]
        if order := question.get("sort"):
            items.sort(key=lambda item: time_of(item, order.lstrip("-")), reverse=order[0] == "-")
        return list(dict.fromkeys(map(link_of, items)))[: question.get("top")]


def is_wanted(message, wanted):
    """Graph hardly filters Teams messages, so that is done here."""
    if message["messageType"] != "message":
        return False
    sender = message["from"]["user"]["displayName"]
    mentioned = [mention["mentionText"] for mention in message["mentions"]]
    return (
        wanted.get("since", "") <= message["createdDateTime"] < wanted.get("before", "9")
        and sender == wanted.get("from", sender)
        and sender != wanted.get("not_from")
        and wanted.get("mentions") in (None, *mentioned)
    )


def time_of(item, name):
    return item[name]["dateTime"] if isinstance(item[name], dict) else item[name]


def link_of(item):
    """Graph gives a chat's message no link, so that one is put together."""
    link = item.get("webLink") or item.get("webUrl")
    return plain(link or f"https://teams.microsoft.com/l/message/{item['chatId']}/{item['id']}")


def plain(link):
    return unquote(link.partition("?")[0] if "/l/message/" in link else link)


def holds(text, piece):
    """Whether the text has the piece, or one of its `|` alternatives, as whole words."""
    choices = "|".join(map(re.escape, piece.split("|")))
    return bool(re.search(rf"(?<!\w)(?:{choices})(?!\w)", text, re.IGNORECASE))


def strings(company, question):
    """What an answer must and must not hold. For free time, the calendar decides."""
    if "free_at" in question:
        if company.fetch(question["free_at"]):
            return [BUSY], ["you are free|you're free"]
        return [FREE], [BUSY]
    if "free_in" in question:
        events = company.fetch(question["free_in"])
        spans = [(time_of(event, "start")[11:16], time_of(event, "end")[11:16]) for event in events]
        gaps = {end for _, end in spans if not any(a <= end < b for a, b in spans)}
        clocks = [f"{at}|{int(at[:2]) % 12 or 12}{at[2:]}" for at in sorted(gaps) if at < "17"]
        return [FREE, *clocks], []
    return question.get("holds", ()), question.get("lacks", ())


def is_right(hit, question):
    return hit.title in question.get("titles", ()) or any(
        piece in hit.passage for piece in question.get("texts", ())
    )


def lookup_fault(company, question):
    """What is wrong with `ask`'s answer, or None."""
    answer = read_ask(company.call("ask", question=question["text"])).text
    words = LINK_TARGET.sub("]", answer)
    if "fetch" not in question:
        wanted, unwanted = strings(company, question)
        missing = [piece for piece in wanted if not holds(words, piece)]
        extra = [piece for piece in unwanted if holds(words, piece)]
        return f"lacks {missing}, wrongly holds {extra}" if missing or extra else None
    truth = company.truth(question)
    if question.get("count"):
        number = "|".join([str(len(truth)), *NUMBERS[len(truth) : len(truth) + 1]])
        opening = NOT_A_COUNT.sub("", words.partition("\n")[0])
        return None if holds(opening, number) else f"does not open with the count {len(truth)}"
    cited = list(dict.fromkeys(map(plain, CITATION.findall(answer))))
    if set(cited) != set(truth):
        return f"cites {len(set(cited) & set(truth))} of {len(truth)}, among {len(cited)}"
    return "is out of order" if question.get("ordered") and cited != truth else None


def faults(company, question):
    """For each measure that applies to the question, what went wrong, or None."""
    if question["kind"] == "lookup":
        return {"look-ups": lookup_fault(company, question)}
    hits = company.hits(question["text"])[:5]
    found = f"finds {[hit.title for hit in hits]}"
    if question["kind"] == "absent":
        return {"absent": found if hits else None}
    right = [is_right(hit, question) for hit in hits]
    return {"top five": None if any(right) else found, "first": None if any(right[:1]) else found}


def score(name, folder=FOLDER):
    """Maps (company, measure) to a list of (question, fault), where a pass has no fault."""
    companies = {"larkspur": Company(scale=1)} | {
        name: Company(sandbox_file=str(folder / f"{name}.toml"))
        for name in ("fernhill", "marlow", "tidewater")
    }
    results = defaultdict(list)
    for question in tomllib.loads((folder / f"{name}.toml").read_text("utf-8"))["question"]:
        for measure, fault in faults(companies[question["company"]], question).items():
            results[question["company"], measure].append((question["text"], fault))
    return dict(results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["tune", "held-out"])
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    parser.add_argument("-v", "--verbose", action="store_true", help="show each failure")
    options = parser.parse_intermixed_args()
    for (company, measure), results in score(options.name, options.folder).items():
        failures = [(text, fault) for text, fault in results if fault]
        passed = len(results) - len(failures)
        print(
            f"{company:9} {measure:9} {passed:3} of {len(results):3} {passed / len(results):5.0%}"
        )
        for text, fault in failures if options.verbose else ():
            print(f"    {text}\n        {fault}")


if __name__ == "__main__":
    main()
