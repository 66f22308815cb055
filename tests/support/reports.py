"""Reports of `harness eval` with chosen outcomes, made without running a trial."""

from msgspec.structs import replace

from workiq_harness.evaluation.baseline import Baseline, compare
from workiq_harness.evaluation.report import (
    Fault,
    KeptCall,
    TaskResult,
    Trial,
    failures_of,
    report_of,
    status_of,
)

STATUSES = {"+": "passed", "-": "failed", "!": "broken"}


def task_result(id, outcomes, planned=None, category="facts", text="It is wrong.", **fields):
    """`outcomes` has a sign for each trial: + passed, - failed, ! broke."""
    trials = [
        Trial(
            number=number,
            status=STATUSES[sign],
            failures=[] if sign == "+" else [Fault("missing_fact", text)],
            answer=text,
            **fields,
        )
        for number, sign in enumerate(outcomes, 1)
    ]
    planned = planned or len(outcomes)
    status = status_of(trials, planned)
    return TaskResult(
        id=id,
        category=category,
        passed=status == "passed",
        status=status,
        failures=failures_of(trials, planned),
        prompt=text,
        digest="0",
        trials=trials,
    )


def report(*outcomes, categories=1):
    """Of the tasks t0, t1 and so on, which are dealt out to the categories c0, c1 and so on."""
    planned = max(map(len, outcomes))
    tasks = [
        task_result(f"t{index}", each, planned, f"c{index % categories}")
        for index, each in enumerate(outcomes)
    ]
    return report_of(tasks, agent="an agent", trials=planned, seconds=1)


def of_every_status(text="It is wrong."):
    """With a comparison, and with `text` wherever a user or an agent can write."""
    call = KeptCall("fetch", {"entityUrls": [text]}, result={"content": []})
    fields = {"text": text, "calls": [call], "changes": [{"kind": "mail"}], "category": text}
    tasks = [
        task_result(f"{text}{number}", outcomes, 2, **fields)
        for number, outcomes in enumerate(["++", "+-", "+!", "+"])
    ]
    made = report_of(tasks, agent=text, trials=2, seconds=1)
    earlier = report_of([task_result(f"{text}1", "++")], agent=text, trials=2, seconds=1)
    return replace(made, comparison=compare(Baseline(text, earlier.tasks), tasks))
