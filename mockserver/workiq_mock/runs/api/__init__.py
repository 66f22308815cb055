"""`/mock/runs`: a `Run` behind HTTP, for tests in any language."""

from msgspec import Struct

RUNS_PATH = "/mock/runs"
MAX_CASSETTES = 100


class Limits(Struct, frozen=True, kw_only=True):
    """What one server holds for its runs. Each is well above a real test's use."""

    runs: int = 1_000
    scale: int = 250
    """The sum over the different companies of the open runs. Each unit takes up to 5 MB."""
    idle_minutes: float = 30
    """After this long with no request, a run counts as forgotten."""
    calls: int = 10_000
    additions: int = 1_000
    """A run's stubs and faults together."""
    body_bytes: int = 16 * 2**20
    """Of one request, and of a run's stubs and faults together."""


LIMITS = Limits()
