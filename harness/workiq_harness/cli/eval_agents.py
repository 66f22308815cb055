"""From a command line to the agent that `harness eval` tries."""

import os

from workiq_harness.cli.eval_options import BuiltInAgentOptions, EvalOptions
from workiq_harness.cli.option_groups import ModelOptions, Program, settings_from
from workiq_harness.evaluation.attempts import Candidate
from workiq_harness.settings import Settings
from workiq_mock.errors import BadInput
from workiq_mock.user_files import read_utf8


def candidate_from(options: EvalOptions, program: Program) -> Candidate:
    settings = settings_from(options)
    if program.after_dashes is not None:
        return _program(program, options.agent, settings)
    if program != Program():
        raise BadInput("--allow-host and --temp-home are for a program. Name it last: -- PROGRAM")
    return _built_in_agent(options.agent, settings)


def _program(program: Program, agent: BuiltInAgentOptions, settings: Settings) -> Candidate:
    from workiq_harness.evaluation.program_agent import ProgramAgent

    uses_offline_model = agent.models.model == "offline"
    if agent != BuiltInAgentOptions(ModelOptions(model="offline" if uses_offline_model else None)):
        raise BadInput(
            "A program brings its own model, instructions and steps. Of the options for those, "
            "it takes only --model offline. To let it reach its model: --allow-host HOST"
        )
    return ProgramAgent(
        program.after_dashes or (),
        allowed_hosts=program.allowed_hosts,
        temp_home=program.temp_home,
        uses_offline_model=uses_offline_model,
        max_seconds=settings.max_seconds,
    )


def _built_in_agent(agent: BuiltInAgentOptions, settings: Settings) -> Candidate:
    from workiq_harness.agent.instructions import INSTRUCTIONS
    from workiq_harness.agent.loop import Limits
    from workiq_harness.cli.agent_setup import configured_model
    from workiq_harness.evaluation.built_in_agent import BuiltInAgent
    from workiq_harness.models.offline import OfflineModel

    model = configured_model(settings) or OfflineModel()
    name, instructions = f"the harness's agent with the model {model.name}", INSTRUCTIONS
    if agent.instructions is not None:
        if model.name == OfflineModel.name:
            raise BadInput("The offline model reads no instructions. Name another with --model.")
        name += f" and {os.path.basename(agent.instructions)}"
        instructions = read_utf8(agent.instructions).decode().replace("\r\n", "\n").strip()
    limits = Limits(max_steps=settings.max_steps, max_seconds=settings.max_seconds)
    return BuiltInAgent(name=name, model=model, instructions=instructions, limits=limits)
