"""The process of `workiq-mock`. An MCP host starts it often, and most of a start is imports."""

import gc
import sys


def main() -> int:
    gc.disable()  # importing makes many objects and no garbage; `serve` turns it on again
    _import_msgspec_alone()
    from workiq_mock import cli

    return cli.main()


def _import_msgspec_alone() -> None:
    """As if typing_extensions were not installed, which it need not be.

    msgspec takes from it only what `typing` has too, and it would be a sixth of the start.
    """
    if "typing_extensions" in sys.modules:
        return
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]
    try:
        import msgspec  # noqa: F401
    finally:
        del sys.modules["typing_extensions"]


if __name__ == "__main__":
    raise SystemExit(main())
