"""The names that the manual shows, and that users' programs therefore import."""

import importlib

import pytest

from workiq_harness.programs.host import MockHost
from workiq_mock.assembly import OfflineMock
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog

EXPORTED = {
    "workiq_harness": """
        Agent Answer Asked BadInput CallFailed CallFinished CallRetried CallStarted CommandTarget
        Connection ConnectionFailed Event HarnessError Limits LocalTarget OfflineTarget OpenAIModel
        PlanUpdated RemoteTarget RunFailed Settings StepFinished TextWritten UrlTarget function_tool
    """,
    "workiq_harness.grading": "Failure Reason Task grade load_tasks solve",
    "workiq_harness.testing": """
        Call Calls CassetteMiss Change Changes EventChange FileChange Found Label MailChange
        ModelStandIn OtherChange PostChange Source TaskChange WorkIQ stable
    """,
}
ELSEWHERE = {
    "workiq_contract.errors": "read_failure",
    "workiq_contract.results.ask": "read_ask",
    "workiq_contract.results.fetch": "read_fetch",
    "workiq_contract.results.retrieve": "read_retrieval",
    "workiq_harness.agent.flow": "load_flow",
    "workiq_harness.programs.host": "MockHost",
    "workiq_mock.assembly": "OfflineMock",
    "workiq_mock.options": "MockOptions",
    "workiq_mock.pipeline.log": "CallLog",
}


@pytest.mark.parametrize("module", EXPORTED)
def test_a_package_exports_exactly_these(module):
    assert sorted(importlib.import_module(module).__all__) == EXPORTED[module].split()


@pytest.mark.parametrize(("module", "names"), [*EXPORTED.items(), *ELSEWHERE.items()])
def test_each_name_is_where_the_manual_shows_it(module, names):
    imported = importlib.import_module(module)
    assert [name for name in names.split() if not hasattr(imported, name)] == []


def test_a_host_takes_the_faults_that_a_program_hands_it():
    first, second = (OfflineMock(MockOptions(faults=("not-entitled",)), CallLog()) for _ in "12")
    with MockHost() as host:
        host.serve(first, faults=first.faults)
        host.serve(second, faults=first.faults)
    assert second.faults is first.faults
