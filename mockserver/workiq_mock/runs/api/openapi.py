"""The OpenAPI description of `/mock/runs`, made from its operations and their types."""

import inspect
from collections.abc import Iterator

import msgspec

from workiq_contract import JsonObject
from workiq_mock.options import MockOptions, flags_of
from workiq_mock.runs.api import RUNS_PATH, bodies
from workiq_mock.runs.api.operations import AS_SENT, OPERATIONS, Operation
from workiq_mock.runs.api.refusals import Reason

DESCRIPTION_FILE = "openapi.json"

_SCHEMAS = "#/components/schemas/{name}"
_ID: JsonObject = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
_AS_SENT: JsonObject = {
    "name": AS_SENT,
    "in": "query",
    "description": "Show arguments and changes as the agent sent them, which may be private.",
    "schema": {"type": "boolean", "default": False},
}


def description() -> JsonObject:
    paths: dict[str, JsonObject] = {}
    for operation in OPERATIONS:
        methods = paths.setdefault(RUNS_PATH + operation.path, {})
        methods[operation.method.lower()] = _described(operation)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "workiq-harness runs",
            "version": "1",
            "description": "Isolated runs of a mock Work IQ, for tests in any language.",
        },
        "paths": paths,
        "components": {
            "schemas": _schemas(),
            "responses": {
                reason.code: {"description": reason.meaning, **_content(bodies.Refusal)}
                for reason in Reason
            },
        },
    }


def _described(operation: Operation) -> JsonObject:
    first, *others = operation.handler.__name__.split("_")
    parameters = [_ID] if operation.path else []
    if operation.reply is bodies.Report:
        parameters.append(_AS_SENT)
    success = {"description": inspect.getdoc(operation.reply), **_content(operation.reply)}
    refusals = {
        str(reason.status): {"$ref": f"#/components/responses/{reason.code}"}
        for reason in sorted(_refusals_of(operation), key=lambda reason: reason.status)
    }
    described: JsonObject = {
        "operationId": first + "".join(map(str.title, others)),
        "summary": operation.handler.__doc__,
        "parameters": parameters,
    }
    if operation.body:
        is_required = any(field.required for field in msgspec.structs.fields(operation.body))
        described["requestBody"] = {"required": is_required, **_content(operation.body)}
    return described | {"responses": {str(operation.status): success, **refusals}}


def _refusals_of(operation: Operation) -> Iterator[Reason]:
    yield from (Reason.BAD_INPUT, Reason.WEB_PAGE, Reason.MOCK_FAILED, *operation.refusals)
    if operation.path:
        yield Reason.NOT_FOUND
    if operation.body:
        yield from (Reason.TOO_LARGE, Reason.NOT_JSON)


def _content(kind: type) -> JsonObject:
    schema = {"$ref": _SCHEMAS.format(name=kind.__name__)}
    return {"content": {"application/json": {"schema": schema}}}


def _schemas() -> JsonObject:
    kinds = [kind for each in OPERATIONS for kind in (each.body, each.reply) if kind]
    _, schemas = msgspec.json.schema_components([*kinds, bodies.Refusal], ref_template=_SCHEMAS)
    for schema in schemas.values():
        if "description" in schema:
            schema["description"] = inspect.cleandoc(schema["description"])
    options = schemas[bodies.RunOptions.__name__]["properties"]
    for name, flag, _ in flags_of(MockOptions):
        options[name]["description"] = flag.explanation
    options["now"]["description"] = "the run's clock (default: the cassette's, or a fixed time)"
    schemas[bodies.Error.__name__]["properties"]["code"]["enum"] = [each.code for each in Reason]
    return dict(sorted(schemas.items()))
