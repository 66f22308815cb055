"""Counts credits, and holds a run to its limit."""

import threading
from collections import defaultdict

from workiq_contract.credits import DEFAULT_RATES, Credits, Rates
from workiq_mock.errors import Refused


class Budget:
    def __init__(self, limit: float | None = None, rates: Rates = DEFAULT_RATES) -> None:
        self.limit = limit
        self.rates = rates
        self._calls: dict[str, int] = defaultdict(int)
        self._lock = threading.RLock()

    @property
    def spent(self) -> Credits:
        with self._lock:
            return self.rates.total(self._calls)

    def spend(self, tool: str) -> None:
        """Counts a call. Raises Refused if the high end of its price would pass the limit."""
        with self._lock:
            if self.limit is not None:
                total = self.spent + self.rates.of(tool)
                if total.high > self.limit:
                    raise Refused(
                        f"`{tool}` was not sent: it could bring this run to {total.high:g} "
                        f"credits, past the limit of {self.limit:g}. --max-credits sets the limit."
                    )
            self._calls[tool] += 1
