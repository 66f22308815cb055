"""`accept_eula`, which only the CLI's server has."""

from workiq_contract import JsonObject
from workiq_contract.results import text_result
from workiq_contract.service import EULA_ACCEPTED
from workiq_mock.sandbox.view import View


def accept_eula(view: View, arguments: JsonObject) -> JsonObject:
    return text_result(EULA_ACCEPTED)
