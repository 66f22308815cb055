"""Threads for slow calls. Starting one for each call would be a seventh of the time to record."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

from workiq_mock.protocol.responses import Deferred, Response, Send

_Inbox = SimpleQueue[Deferred | None]


class Workers:
    """As many as there are calls at once. `notify` and `respond` get what the calls produce.

    A ThreadPoolExecutor would hold up the exit, for as long as a test's own stub may hang.
    """

    def __init__(self, notify: Send, respond: Callable[[Response], None]) -> None:
        self._notify = notify
        self._respond = respond
        self._threads: dict[_Inbox, threading.Thread] = {}
        self._running: dict[_Inbox, Deferred] = {}
        self._idle: list[_Inbox] = []

    def start(self, deferred: Deferred) -> None:
        inbox = self._idle.pop() if self._idle else self._hire()
        self._running[inbox] = deferred
        inbox.put(deferred)

    def close(self, grace: float | None) -> None:
        """Gives the calls `grace` seconds to finish, or as long as they need, and cancels them."""
        deadline = None if grace is None else time.monotonic() + grace
        try:
            for inbox in self._threads:
                inbox.put(None)
            for thread in self._threads.values():
                thread.join(None if deadline is None else deadline - time.monotonic())
        finally:
            for deferred in self._running.copy().values():
                deferred.cancellation.cancel()

    def _hire(self) -> _Inbox:
        inbox: _Inbox = SimpleQueue()
        thread = threading.Thread(target=self._serve, args=(inbox,), daemon=True)
        thread.start()
        self._threads[inbox] = thread
        return inbox

    def _serve(self, inbox: _Inbox) -> None:
        while deferred := inbox.get():
            self._respond(deferred.run(self._notify))
            del self._running[inbox]
            self._idle.append(inbox)
