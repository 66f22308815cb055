"""How each server in the comparison is started. A peer replays what its own recorder stored."""

import json
import shlex
import sys
from pathlib import Path

import workload
from clients import Stdio, calls_for, listening, over_http

HERE, SCRIPTS = Path(__file__).parent, Path(sys.executable).parent
OURS, CASSETTE, REC, BARE, SDK = (
    "workiq-harness",
    "mcp-cassette",
    "mcp-rec",
    "Bare server",
    "SDK server",
)


def server(name, size, transport="stdio"):
    """Over HTTP, the word PORT stands for its port."""
    if name == REC:
        return [str(SCRIPTS / REC), "replay", _recorded_by(REC, size, transport)]
    if name == CASSETTE:
        argv = [str(SCRIPTS / CASSETTE), "serve", _recorded_by(CASSETTE, size, transport)]
        port = ["--port", "PORT"]
    elif name == OURS:
        argv, port = [str(SCRIPTS / "workiq-mock"), _our_cassette(size)], ["--http", "PORT"]
    else:
        script = HERE / ("bare_server.py" if name == BARE else "sdk_server.py")
        argv, port = [sys.executable, str(script), _our_cassette(size)], ["PORT"]
    return [*argv, *port] if transport == "http" else argv


def recorder(name, path, upstream):
    """With its defaults."""
    return {
        OURS: [str(SCRIPTS / "harness"), "record", path, "--command", shlex.join(upstream)],
        CASSETTE: [str(SCRIPTS / CASSETTE), "record", "--cassette", path, "--", *upstream],
        REC: [str(SCRIPTS / REC), "record", "--out", path, "--", *upstream],
    }[name]


def _our_cassette(size):
    path = Path(f"{OURS}-{size}.json")
    if not path.exists():
        path.write_text(json.dumps(workload.cassette(size), indent=2), encoding="utf-8")
    return str(path)


def _recorded_by(peer, size, transport):
    """Unredacted, so that replies can be checked. mcp-cassette serves HTTP only from HTTP."""
    path, calls = f"{peer}-{size}-{transport}.json", calls_for(range(size))
    if Path(path).exists():
        return path
    verbatim = [str(SCRIPTS / CASSETTE), "record", "--cassette", path]
    verbatim += ["--no-default-redactions", "--checkpoint-interval", "0"]
    if transport == "http":
        with listening(server(BARE, size, "http")) as upstream:
            url = f"http://127.0.0.1:{upstream}/mcp"
            with listening([*verbatim, "--url", url, "--port", "PORT"]) as port:
                over_http(port, calls, 1)
        return path
    upstream = server(BARE, size)
    argv = [*verbatim, "--", *upstream] if peer == CASSETTE else recorder(peer, path, upstream)
    with Stdio(argv) as client:
        list(map(client.ask, calls))
    return path
