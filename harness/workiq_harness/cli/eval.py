"""`harness eval`."""

import asyncio
import os
from collections.abc import Sequence

from workiq_harness.cli.eval_agents import candidate_from
from workiq_harness.cli.eval_options import EvalOptions, ResultOptions
from workiq_harness.cli.eval_progress import showing_progress
from workiq_harness.cli.option_groups import Program
from workiq_harness.cli.output import print_json
from workiq_harness.cli.running import run_async
from workiq_harness.evaluation.baseline import Baseline
from workiq_harness.evaluation.evaluation import Evaluation
from workiq_harness.evaluation.junit import as_junit
from workiq_harness.evaluation.report import Report
from workiq_harness.evaluation.report_files import load_report, save_report
from workiq_harness.evaluation.selection import select
from workiq_harness.evaluation.summary import headline, summary_of
from workiq_harness.grading import Task, load_tasks
from workiq_mock.errors import BadInput
from workiq_mock.terminal import counted, notice, one_line
from workiq_mock.user_files import check_writable, is_device_or_pipe, replace_file

_SAVE_EVERY_SECONDS = 2
_RETRYING = "Trying the lost tasks again, to see whether the agent varies from trial to trial."
_NO_CALLS = (
    "WARNING: no call reached the mock in any trial. If the agent did call Work IQ, it may have\n"
    'reached the real one: see "Limits" in the manual\'s page on `harness exec`.'
)


def evaluate(options: EvalOptions, program: Program) -> int:
    """Whatever can be refused is refused before the first trial, which may cost money."""
    chosen, results = options.tasks, options.results
    all_tasks = load_tasks(chosen.path)
    tasks = select(all_tasks, ids=chosen.ids, categories=chosen.categories, shard=chosen.shard)
    if chosen.only_list:
        _list(tasks, as_json=results.as_json)
        return 0
    _check_outputs(options, program)
    left_out = {task.id for task in all_tasks} - {task.id for task in tasks}
    baseline = None if results.baseline is None else _baseline(results.baseline, tasks, left_out)
    candidate = candidate_from(options, program)
    evaluation = Evaluation(candidate, tasks, options.trying.trials, baseline)
    if results.resume and results.report and os.path.exists(results.report):
        evaluation.resume(load_report(results.report), results.report)
    try:
        run_async(_run(evaluation, options))
    finally:
        report = evaluation.report()
        if evaluation.done:  # or an empty report would take the place of an earlier one
            _publish(report, results)
    return _exit_status(report, results.fail_under)


def _list(tasks: Sequence[Task], *, as_json: bool) -> None:
    if as_json:
        fields = ("id", "category", "prompt")
        print_json({"tasks": [{name: getattr(task, name) for name in fields} for task in tasks]})
        return
    id_width = max(len(task.id) for task in tasks)
    category_width = max(len(task.category) for task in tasks)
    for task in tasks:
        question, _, _ = task.prompt.partition("\n\n")
        print(one_line(f"{task.id:<{id_width}}  {task.category:<{category_width}}  {question}"))


def _check_outputs(options: EvalOptions, program: Program) -> None:
    results = options.results
    if results.resume and results.report is None:
        raise BadInput("--resume needs --report FILE, the report to go on with.")
    inputs = [
        ("the task file", options.tasks.path),
        ("the baseline", results.baseline),
        ("the instructions", options.agent.instructions),
        *(("named by the program", word) for word in program.after_dashes or ()),
    ]
    taken = {os.path.realpath(path): role for role, path in inputs if path}
    for role, path in (("the report", results.report), ("the JUnit file", results.junit)):
        if path is not None:
            check_writable(path or os.curdir)
            if (real := os.path.realpath(path)) in taken:
                raise BadInput(f"Cannot write {path}: it is also {taken[real]}.")
            taken[real] = role


def _baseline(path: str, tasks: Sequence[Task], left_out: set[str]) -> Baseline:
    """Without the tasks that this run leaves out on purpose, as a shard does."""
    baseline = load_report(path)
    graded = {task.id for task in baseline.tasks if task.tally.trials}
    if graded.isdisjoint(task.id for task in tasks):
        raise BadInput(f"{path} has no graded trial of any of these tasks.")
    kept = [task for task in baseline.tasks if task.id not in left_out]
    return Baseline(os.path.basename(path), kept)


async def _run(evaluation: Evaluation, options: EvalOptions) -> None:
    saving = asyncio.create_task(_keep_saving(evaluation, options.results.report))
    try:
        with showing_progress(evaluation) as on_trial:
            await evaluation.run(options.trying.jobs, on_trial)
        await evaluation.look_for_noise(options.trying.jobs, lambda: notice(_RETRYING))
    finally:
        saving.cancel()


async def _keep_saving(evaluation: Evaluation, path: str | None) -> None:
    """For a run that is killed outright, as at the end of a CI job's time."""
    saved = evaluation.done
    while path and not is_device_or_pipe(path):
        await asyncio.sleep(_SAVE_EVERY_SECONDS)
        if saved < evaluation.done:
            saved = evaluation.done
            try:
                await asyncio.to_thread(save_report, path, evaluation.report())
            except BadInput as error:
                notice(f"{error}. The run goes on.")


def _publish(report: Report, results: ResultOptions) -> None:
    """A file that cannot be written must not cost the printed results, nor the reverse."""
    try:
        if results.report:
            save_report(results.report, report)
        if results.junit:
            replace_file(results.junit, as_junit(report))
    finally:
        if results.as_json:
            print_json(report)
            notice(headline(report))
        else:
            print(summary_of(report), flush=True)
    trials = [trial for task in report.tasks for trial in task.trials]
    if not report.score.broken_trials and not any(trial.call_count for trial in trials):
        notice(_NO_CALLS)
    if results.report:
        notice(f"Saved {results.report}. To see it: harness view {results.report}")
        if not report.finished or report.score.broken_trials:
            notice("The same command with --resume runs what is missing or broke.")


def _exit_status(report: Report, fail_under: float | None) -> int:
    """A failed task is a measurement, and no reason by itself."""
    reasons = []
    if broken := report.score.broken_trials:
        reasons.append(f"{counted(broken, 'trial')} broke")
    if report.comparison and report.comparison.regressed:
        reasons.append("the agent got worse than the baseline")
    rate = round(100 * report.score.pass_k.get(1, 0), 2)
    if fail_under is not None and rate < fail_under:
        reasons.append(f"pass^1 is {rate:g}%, which is under {fail_under:g}%")
    if reasons:
        notice(f"Failed: {'; '.join(reasons)}.")
    return int(bool(reasons))
