from support.runs import client  # noqa: F401
