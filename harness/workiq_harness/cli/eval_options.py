"""The options of `harness eval`."""

from typing import Annotated

from workiq_harness.cli.option_groups import Group, ModelOptions, Text, Texts
from workiq_mock.options import Flag, number


class TaskOptions(Group, frozen=True):
    title = "Tasks (default: all)"

    path: Annotated[
        Text, Flag("[TASKS]", "a TOML file or a folder (default: the bundled tasks)")
    ] = None
    ids: Annotated[
        Texts, Flag("--task ID", "only this task; * stands for anything; repeatable")
    ] = ()
    categories: Annotated[Texts, Flag("--category NAME", "only this category; repeatable")] = ()
    shard: Annotated[Text, Flag("--shard I/N", "only the Ith of N shares, for a CI matrix")] = None
    only_list: Annotated[bool, Flag("--list", "list the tasks, and run none")] = False


class TrialOptions(Group, frozen=True):
    title = "Trials"

    trials: Annotated[
        int, Flag("--trials N", "how often to try each task (default: 1)", number(int, 1, 100))
    ] = 1
    jobs: Annotated[
        int, Flag("-j, --jobs N", "trials side by side (default: 4)", number(int, 1, 32))
    ] = 4
    max_seconds: Annotated[
        float | None,
        Flag("--max-seconds N", "the longest time for a trial (default: 900)", number(float, 0)),
    ] = None


class ResultOptions(Group, frozen=True):
    title = "Results"

    as_json: Annotated[bool, Flag("--json", "print the report as JSON")] = False
    report: Annotated[
        Text, Flag("-o, --report FILE", "save the report as it grows, for `harness view`")
    ] = None
    resume: Annotated[
        bool, Flag("--resume", "run only the trials that --report's file lacks, or that broke")
    ] = False
    junit: Annotated[Text, Flag("--junit FILE", "save the results as JUnit XML")] = None
    baseline: Annotated[
        Text, Flag("--baseline FILE", "an earlier report; exit with 1 on a loss beyond noise")
    ] = None
    fail_under: Annotated[
        float | None,
        Flag("--fail-under PERCENT", "exit with 1 if pass^1 is lower", number(float, 0, 100)),
    ] = None


class BuiltInAgentOptions(Group, frozen=True):
    title = "Built-in agent"

    models: ModelOptions
    instructions: Annotated[
        Text, Flag("--instructions FILE", "a system prompt, in place of its own")
    ] = None
    max_steps: Annotated[
        int | None, Flag("--max-steps N", "model steps (default: 20)", number(int, 1))
    ] = None


class EvalOptions(Group, frozen=True):
    tasks: TaskOptions
    trying: TrialOptions
    results: ResultOptions
    agent: BuiltInAgentOptions
