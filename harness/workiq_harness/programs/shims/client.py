"""The process behind every shim: hands its arguments and streams to the host.

It runs as `python -I -S client.py SETTINGS NAME ARGUMENT...`, and imports little, to start fast.
The host sends frames: a kind, a length and that many bytes. Standard input goes back unframed.
"""

import os
import socket
import sys
import threading

OUTPUT, ERROR, WANT_INPUT, EXIT, PASS_ON = b"o", b"e", b"i", b"x", b"p"
PROMPT, SAVE, REPEAT = b"?", b"s", b"r"
HEAD_BYTES = 5


def frame(kind: bytes, data: bytes = b"") -> bytes:
    return kind + len(data).to_bytes(HEAD_BYTES - 1) + data


def stderr_identity() -> bytes:
    """Equal in two processes whose stderr is one terminal, pipe or file. Empty if unknown."""
    try:
        status = os.fstat(2)
    except OSError:
        return b""
    return b"%d:%d" % (status.st_dev, status.st_ino) if status.st_ino else b""


def _send_input(host: socket.socket) -> None:
    try:
        while data := os.read(0, 2**16):
            host.sendall(data)
    except OSError:
        pass  # a closed stdin is an empty one
    try:
        host.shutdown(socket.SHUT_WR)
    except OSError:
        return


def _save(data: bytes) -> bool:
    """The host knows neither this process's folder nor its rights."""
    path, _, content = data.partition(b"\0")
    try:
        os.makedirs(os.path.dirname(path) or b".", exist_ok=True)
        with open(path, "wb") as file:
            file.write(content)
    except OSError as error:
        print(f"{os.fsdecode(path)}: {error.strerror}", file=sys.stderr, flush=True)
        return False
    return True


def _pass_on(folder: str, name: str, arguments: list[str]) -> int:
    """Runs the next program of that name. Looking only further down PATH rules out a loop."""
    sys.path.append(os.path.normpath(os.path.join(__file__, *[os.pardir] * 4)))
    from workiq_harness.command_lines import find_program, shielded_from_cmd

    entries = os.environ.get("PATH", "").split(os.pathsep)
    ours = [n for n, entry in enumerate(entries) if os.path.realpath(entry) == folder]
    program = find_program(name, entries[max(ours, default=-1) + 1 :])
    if program is None or os.path.dirname(os.path.realpath(program)) == folder:
        print(f"{name}: command not found", file=sys.stderr, flush=True)
        return 127
    import signal

    if sys.platform == "win32":
        import subprocess

        try:
            argv, environment = shielded_from_cmd([program, *arguments], os.environ)
        except ValueError as error:
            print(f"{name}: {error}", file=sys.stderr, flush=True)
            return 126
        signal.signal(signal.SIGINT, lambda *_: None)  # the program gets Ctrl-C too, and decides
        return subprocess.call(argv, env=environment)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which exec would hand down
    return os.execv(program, [program, *arguments])


def main(settings: str, name: str, *arguments: str) -> int:
    with open(settings, encoding="ascii") as file:
        port, secret = file.read().split()
    host = socket.socket()
    host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    host.connect(("127.0.0.1", int(port)))
    host.sendall(secret.encode() + frame(OUTPUT, os.fsencode("\0".join([name, *arguments]))))
    frames = host.makefile("rb")
    while head := frames.read(HEAD_BYTES):
        kind, data = head[:1], frames.read(int.from_bytes(head[1:]))
        if kind == EXIT:
            return int(data)
        if kind == PASS_ON:
            return _pass_on(os.path.dirname(os.path.realpath(settings)), name, list(arguments))
        if kind == REPEAT:
            shown_on, _, data = data.partition(b"\0")
            if shown_on == stderr_identity():
                continue
            kind = ERROR
        if kind == WANT_INPUT:
            threading.Thread(target=_send_input, args=(host,), daemon=True).start()
        elif kind == SAVE:
            if not _save(data):
                return 1
        elif kind != PROMPT or os.isatty(0):
            stream = sys.stderr if kind == ERROR else sys.stdout
            try:
                stream.buffer.write(data)
                stream.buffer.flush()
            except OSError:  # nobody reads it, which Windows does not call a broken pipe
                return 1
    raise ConnectionError


if __name__ == "__main__":
    try:
        status = main(*sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 1
    except (ConnectionError, FileNotFoundError):
        print("The mock that this shim belongs to has stopped.", file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # without waiting on the thread that reads stdin
