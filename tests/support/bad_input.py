"""Seeded ways to spoil a request."""

import copy
import json

from workiq_contract.json_walk import walk

ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 1e308, 10**30, "", " ", "\0", "\ud83d", "é\u2028😀", "../..", "%zz"),
    *("x" * 5000, "9999-12-31T23:59:59", "0001-01-01", [], [None], [[]], {}, {"a": {"b": []}}),
]
DEEP = b"[" * 100_000 + b"]" * 100_000


def spoilt(random, body):
    """`body` as bytes, with one value changed or removed, or a stretch of the bytes."""
    body = copy.deepcopy(body)
    if paths := [path for path, _ in walk(body) if path]:
        *steps, last = random.choice(paths)
        holder = body
        for step in steps:
            holder = holder[step]
        holder[last] = random.choice(ODD_VALUES)
        if random.random() < 0.15:
            del holder[last]
    data = json.dumps(body).encode()
    if random.random() < 0.1:
        at = random.randrange(len(data))
        data = data[:at] + random.randbytes(random.randrange(3)) + data[at + random.randrange(9) :]
    return data
