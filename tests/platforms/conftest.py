from support.hosts import host, serve  # noqa: F401
