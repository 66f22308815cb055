"""Times `/mock/runs` on a real server: `PYTHONPATH=tests python tests/benchmarks/runs.py`."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from support.hosts import post_call
from support.runs import client_of
from support.servers import MOCK, http_server


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


with http_server(MOCK) as server, client_of(server.url) as client, ThreadPoolExecutor(100) as pool:

    def open_run(**options):
        return client.post("/mock/runs", json=options).raise_for_status().json()

    def whole_test(_=None):
        run = open_run()
        post_call(client, None, url=run["url"]).raise_for_status()
        client.delete(f"/mock/runs/{run['id']}").raise_for_status()

    for name, work, repeats in [
        ("Open the first run", open_run, 1),
        ("Open a run on the sandbox", open_run, 200),
        ("Open a run on builtin:launch", lambda: open_run(cassettes=["builtin:launch"]), 200),
        ("Open, fetch and close", whole_test, 200),
        ("The same, 100 at once", lambda: list(pool.map(whole_test, range(100))), 5),
    ]:
        print(f"{name:30}{median(milliseconds(work) for _ in range(repeats)):8.1f} ms")
