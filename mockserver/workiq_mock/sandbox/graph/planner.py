"""Paths that read Planner's plans, buckets and tasks."""

import re
from datetime import datetime

from workiq_contract import JsonObject
from workiq_contract.service import GRAPH_ROOT
from workiq_mock.sandbox.company import ids
from workiq_mock.sandbox.company.clock import iso
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.item_kind import every
from workiq_mock.sandbox.company.items import Item, Kind
from workiq_mock.sandbox.company.kinds.plans import Bucket, Plan, Task
from workiq_mock.sandbox.graph.listings import Paging
from workiq_mock.sandbox.graph.requests import Request
from workiq_mock.sandbox.graph.routes import Routes
from workiq_mock.sandbox.graph.shapes import Shape
from workiq_mock.sandbox.graph.sites import team_named
from workiq_mock.sandbox.refusals import GraphRefusal

routes = Routes("Planner")

PLAN_PATH = "/planner/plans/{plan-id}"
BUCKET_PATH = "/planner/buckets/{bucket-id}"
TASK_PATH = "/planner/tasks/{task-id}"
_PLANS = PLAN_PATH, "/me" + PLAN_PATH, "/groups/{group-id}" + PLAN_PATH
_TASKS = TASK_PATH, "/me" + TASK_PATH, PLAN_PATH + "/tasks/{task-id}"
_PAGING = Paging(page=400)
_CATEGORIES = 25
_LAST_HINT = 8586_000_000_000_000_000


def _who(person: Person | None) -> JsonObject | None:
    """Planner gives ids without names."""
    return {"user": {"displayName": None, "id": person.id}} if person else None


def _time(moment: datetime | None) -> str | None:
    return iso(moment) if moment else None


def _order_hint(item: Item) -> str:
    """Planner's own hints count down, so that the newest comes first."""
    return str(_LAST_HINT - int(item.at.timestamp()) * 10**7)


def _container(plan: Plan) -> JsonObject:
    kind = "group" if plan.team else "user"
    url = f"{GRAPH_ROOT}/{kind}s/{plan.owner_id}"
    return {"containerId": plan.owner_id, "type": kind, "url": url}


def _assignments(task: Task) -> JsonObject:
    return {
        each.person.id: {
            "@odata.type": "#microsoft.graph.plannerAssignment",
            "assignedDateTime": iso(each.at),
            "orderHint": _order_hint(task),
            "assignedBy": _who(each.by),
        }
        for each in task.assignments
    }


def _checklist(task: Task) -> JsonObject:
    return {
        step.id: {
            "@odata.type": "#microsoft.graph.plannerChecklistItem",
            "isChecked": step.is_checked,
            "title": step.title,
            "orderHint": str(_LAST_HINT + place),
            "lastModifiedDateTime": iso(task.at),
            "lastModifiedBy": _who(task.author),
        }
        for place, step in enumerate(task.checklist)
    }


def details_etag(item: Plan | Task) -> str:
    return f'W/"{ids.hex_id(24, item.id, "details", str(item.details_revision))}"'


PLAN = Shape[Plan](
    "plannerPlan",
    {
        "@odata.etag": lambda plan: plan.etag,
        "id": lambda plan: plan.id,
        "title": lambda plan: plan.title,
        "owner": lambda plan: plan.owner_id,
        "createdDateTime": lambda plan: iso(plan.at),
        "createdBy": lambda plan: _who(plan.author),
        "container": _container,
    },
)
PLAN_DETAILS = Shape[Plan](
    "plannerPlanDetails",
    {
        "@odata.etag": details_etag,
        "id": lambda plan: plan.id,
        "sharedWith": lambda plan: dict.fromkeys(plan.shared_with, True),
        "categoryDescriptions": lambda plan: {
            f"category{n}": plan.categories.get(f"category{n}") for n in range(1, _CATEGORIES + 1)
        },
    },
)
BUCKET = Shape[Bucket](
    "plannerBucket",
    {
        "@odata.etag": lambda bucket: bucket.etag,
        "id": lambda bucket: bucket.id,
        "name": lambda bucket: bucket.title,
        "planId": lambda bucket: bucket.plan_id,
        "orderHint": _order_hint,
    },
)
TASK = Shape[Task](
    "plannerTask",
    {
        "@odata.etag": lambda task: task.etag,
        "id": lambda task: task.id,
        "planId": lambda task: task.plan_id,
        "bucketId": lambda task: task.bucket_id,
        "title": lambda task: task.title,
        "orderHint": _order_hint,
        "assigneePriority": _order_hint,
        "percentComplete": lambda task: task.percent,
        "priority": lambda task: task.priority,
        "startDateTime": lambda task: _time(task.start),
        "createdDateTime": lambda task: iso(task.at),
        "dueDateTime": lambda task: _time(task.due),
        "completedDateTime": lambda task: _time(task.completed_at),
        "completedBy": lambda task: _who(task.completed_by),
        "hasDescription": lambda task: bool(task.text),
        "previewType": lambda task: task.preview,
        "referenceCount": lambda task: len(task.references),
        "checklistItemCount": lambda task: len(task.checklist),
        "activeChecklistItemCount": lambda task: sum(not s.is_checked for s in task.checklist),
        "createdBy": lambda task: _who(task.author),
        "appliedCategories": lambda task: dict.fromkeys(task.categories, True),
        "assignments": _assignments,
    },
)
TASK_DETAILS = Shape[Task](
    "plannerTaskDetails",
    {
        "@odata.etag": details_etag,
        "id": lambda task: task.id,
        "description": lambda task: task.shown_text,
        "previewType": lambda task: task.preview,
        "references": lambda task: task.references,
        "checklist": _checklist,
    },
)


def tasks_in(request: Request, holder: Plan | Bucket) -> list[Task]:
    """The newest first."""
    if isinstance(holder, Plan):
        return request.items(Task, ("plan", holder.id))[::-1]
    tasks = request.items(Task, ("plan", holder.plan_id))[::-1]
    return [task for task in tasks if task.bucket_id == holder.id]


def buckets_in(request: Request, plan: Plan) -> list[Bucket]:
    return request.items(Bucket, ("plan", plan.id))[::-1]


PLAN.link("tasks", TASK, tasks_in)
PLAN.link("buckets", BUCKET, buckets_in)
PLAN.link("details", PLAN_DETAILS, lambda request, plan: plan)
BUCKET.link("tasks", TASK, tasks_in)
TASK.link("details", TASK_DETAILS, lambda request, task: task)


def found(request: Request, kind: type[Kind], key: str) -> Kind:
    request.require_own()
    if item := request.item(kind, key):
        return item
    raise GraphRefusal(404, "", "The requested item is not found.")


def _require_filter(request: Request, names: str, message: str) -> None:
    if not re.search(rf"\b({names})\s+eq\b", request.option("$filter") or "", re.IGNORECASE):
        raise GraphRefusal(405, "", message)


@routes.listing(PLAN, "/me/planner/plans", in_skills=True)
def my_plans(request: Request) -> list[Plan]:
    request.require_own()
    return every(request, Plan)


@routes.listing(PLAN, "/groups/{group-id}/planner/plans", in_skills=True)
def group_plans(request: Request) -> list[Plan]:
    team = team_named(request)
    return [plan for plan in every(request, Plan) if plan.team == team]


@routes.listing(PLAN, "/planner/plans", in_skills=True)
def filtered_plans(request: Request) -> list[Plan]:
    _require_filter(
        request,
        "owner|containerId|url",
        "This entity set must be queried with a filter on owner property, or container type and "
        "container external id, or contextScenarioId",
    )
    return every(request, Plan)


@routes.entity(PLAN, *_PLANS, in_skills=True)
@routes.entity(PLAN_DETAILS, PLAN_PATH + "/details")
def plan(request: Request) -> Plan:
    return found(request, Plan, request.parts["plan_id"])


@routes.listing(BUCKET, *(f"{path}/buckets" for path in _PLANS), in_skills=True)
def buckets(request: Request) -> list[Bucket]:
    return buckets_in(request, plan(request))


@routes.listing(BUCKET, "/planner/buckets")
def filtered_buckets(request: Request) -> list[Bucket]:
    _require_filter(
        request, "planId", "This entity set cannot be queried without a filter on planId."
    )
    return every(request, Bucket)[::-1]


@routes.entity(BUCKET, BUCKET_PATH, PLAN_PATH + "/buckets/{bucket-id}")
def bucket(request: Request) -> Bucket:
    return found(request, Bucket, request.parts["bucket_id"])


@routes.listing(TASK, "/me/planner/tasks", paging=_PAGING, in_skills=True)
def my_tasks(request: Request) -> list[Task]:
    request.require_own()
    return request.items(Task, ("assigned", request.user.id))[::-1]


@routes.listing(TASK, *(f"{path}/tasks" for path in _PLANS), paging=_PAGING, in_skills=True)
def plan_tasks(request: Request) -> list[Task]:
    return tasks_in(request, plan(request))


@routes.listing(
    TASK, BUCKET_PATH + "/tasks", PLAN_PATH + "/buckets/{bucket-id}/tasks", paging=_PAGING
)
def bucket_tasks(request: Request) -> list[Task]:
    return tasks_in(request, bucket(request))


@routes.listing(TASK, "/planner/tasks", paging=_PAGING, in_skills=True)
def filtered_tasks(request: Request) -> list[Task]:
    _require_filter(
        request,
        "planId",
        "This entity set cannot be queried without a filter on planId or publication's id and "
        "publishedToPlanId.",
    )
    return every(request, Task)[::-1]


@routes.entity(TASK, *_TASKS, in_skills=True)
@routes.entity(TASK_DETAILS, *(f"{path}/details" for path in _TASKS), in_skills=True)
def task(request: Request) -> Task:
    return found(request, Task, request.parts["task_id"])
