"""The four tools that write, and the policy that denies them by default."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from workiq_contract import JsonObject, errors
from workiq_contract.graph_paths import resource_of
from workiq_contract.json_text import embedded_json
from workiq_contract.reach import only_reads
from workiq_contract.results import data_result
from workiq_mock.limits import nests_too_deep
from workiq_mock.sandbox.graph.api import is_denied, resolve
from workiq_mock.sandbox.graph.bodies import Written, checked_entity, checked_parameters, read_as
from workiq_mock.sandbox.graph.listings import Projection, type_context
from workiq_mock.sandbox.graph.requests import Request
from workiq_mock.sandbox.graph.routes import Route
from workiq_mock.sandbox.graph.shapes import item_in
from workiq_mock.sandbox.refusals import Invalid, Refusal
from workiq_mock.sandbox.view import View


class Write(NamedTuple):
    operation: str
    argument: str
    method: str

    def run(self, view: View, arguments: JsonObject) -> JsonObject:
        url = arguments[self.argument]
        # Microsoft's account of the default policy denies only the actions that change data.
        is_query = self.operation == "action" and only_reads("do_action", {"actionUrl": url})
        if is_denied(url) or not (view.run.allows_writes or is_query):
            raise Refusal(400, errors.WRITE_DENIED.format(self.method, resource_of(url)))
        route, request = resolve(view, url, (self.operation,), _headers(arguments))
        return data_result(view.run.profile, write(route, request, arguments.get("jsonBody", {})))


def write(route: Route, request: Request, json_body: Any) -> JsonObject:
    """Gives `statusCode`, with `data` if there is any."""
    projection = Projection(request, route.shape) if route.shape else None
    # A handler may read an option such as `@microsoft.graph.conflictBehavior`.
    for annotation in [key for key in request.options if key.startswith("@")]:
        request.option(annotation)
    request.finish()
    given = _checked_body(route, json_body)
    body = read_as(route.body or Written, given, route.body_properties)
    result = route.handle(request, body) if route.body else route.handle(request)
    if result is None:
        status = 204 if route.shape else route.status  # as when `Prefer` asks for no entity
        return {"statusCode": status}
    if route.takes and isinstance(body, Written):
        result = _keeping_unmodelled(request, result, given, body)
    if route.shape and projection:
        name = route.shape.name
        if route.paging:
            value = [projection.render(row) for row in result]
            result = {"@odata.context": type_context(f"Collection({name})"), "value": value}
        else:
            result = {"@odata.context": type_context(name), **projection.render(result)}
    return {"statusCode": route.status, "data": result}


CREATE = Write("create", "parentUrl", "POST")
UPDATE = Write("update", "entityUrl", "PATCH")
DELETE = Write("delete", "entityUrl", "DELETE")
ACT = Write("action", "actionUrl", "POST")


def _headers(arguments: JsonObject) -> dict[str, str]:
    given = arguments.get("headers")  # only two of the tools declare it, so it may be anything
    return {k.lower(): str(v) for k, v in given.items()} if isinstance(given, dict) else {}


def _checked_body(route: Route, given: Any) -> JsonObject:
    body = embedded_json(given or "{}") if isinstance(given, str) else given
    if not isinstance(body, dict) or nests_too_deep(body):
        raise Invalid("`jsonBody` must be a JSON object, or a string that holds one.")
    if route.action:
        return checked_parameters(route.action, body)
    if route.takes:
        return checked_entity(route.takes, body)
    if body and route.body is None:
        raise Invalid(f"{route.template} takes no fields in `jsonBody`.")
    return body


def _keeping_unmodelled(request: Request, row: Any, given: JsonObject, body: Written) -> Any:
    """The row, once its item holds the properties that the handler has no field for."""
    item = item_in(row)
    if item is None or request.run.company.items.get(item.key) is not item:
        return row
    earlier = {name: value for name, value in item.unmodelled.items() if name not in given}
    if (unmodelled := earlier | body.unmodelled) == item.unmodelled:
        return row
    kept = request.run.add(replace(item, unmodelled=unmodelled))
    return kept if row is item else row._replace(**{row._fields[0]: kept})
