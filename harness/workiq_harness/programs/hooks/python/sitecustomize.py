"""Python loads this through PYTHONPATH. ../__init__.py states the rules that it keeps.

It runs in the program's own Python, which may be older than ours and lack our packages.
Each module is changed only once the program imports it, so that starting stays fast.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

_SETTINGS_VARIABLE = "WORKIQ_RUN_SETTINGS"
_HTTPS_PORTS = (443, "443", b"443", "https")
_END_OF_HEAD = b"\r\n\r\n"
_TUNNEL_SECONDS = 35
_POPEN_PARAMETERS = (
    "args bufsize executable stdin stdout stderr preexec_fn close_fds shell cwd env "
    "universal_newlines startupinfo creationflags restore_signals start_new_session pass_fds"
).split()

_names: dict[str, str] = {}
"""The host behind each address that was made up for one."""


def _read_settings(environment: Mapping[str, str]) -> bytes:
    """Empty once the run is over."""
    try:
        with open(environment.get(_SETTINGS_VARIABLE, ""), "rb") as file:
            return file.read()
    except OSError:
        return b""


_OWN_SETTINGS = _read_settings(os.environ)


def _settings(environment: Mapping[str, str]) -> Any:
    """Those of the run that `environment` belongs to, which may be one inside this one."""
    import json

    return json.loads(_read_settings(environment) or _OWN_SETTINGS)


# Connections


def _is_address(host: str) -> bool:
    return ":" in host or host.replace(".", "").isdigit()


def _is_loopback(host: str) -> bool:
    is_local = host.lower() in ("", "localhost", "::1", "::", "0.0.0.0")
    return is_local or (_is_address(host) and host.startswith("127."))


def _made_up_address(name: str) -> str:
    """No name server is asked. It is on loopback, so that it leads nowhere without the hook."""
    import zlib

    address = "127.{}.{}.{}".format(*(zlib.crc32(name.encode()) | 0x800000).to_bytes(4, "big")[1:])
    _names[address] = name
    return address


def _remote_host(address: Any) -> str | None:
    """The host, if a connection to `address` belongs to the proxy."""
    if not isinstance(address, tuple) or len(address) < 2 or address[1] != 443:
        return None
    host = os.fsdecode(address[0])
    return _names.get(host) or (None if _is_loopback(host) else host)


def _open_tunnel(connection: Any, connect: Callable[[Any, Any], None], host: str) -> None:
    import base64
    import errno
    import socket
    from urllib.parse import urlsplit

    proxy = urlsplit(_settings({})["variables"]["HTTPS_PROXY"])
    login = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    target = f"[{host}]:443" if ":" in host else f"{host}:443"
    request = f"CONNECT {target} HTTP/1.1\r\nProxy-Authorization: Basic {login}"
    prefix = "::ffff:" if connection.family == socket.AF_INET6 else ""
    timeout = connection.gettimeout()
    connection.settimeout(timeout or _TUNNEL_SECONDS)
    try:
        connect(connection, (f"{prefix}{proxy.hostname}", proxy.port))
        # The plain socket's methods, since a TLS socket's own would encrypt.
        socket.socket.sendall(connection, request.encode() + _END_OF_HEAD)
        head = b""
        while not head.endswith(_END_OF_HEAD):
            byte = socket.socket.recv(connection, 1)
            if not byte:
                break
            head += byte
    finally:
        connection.settimeout(timeout)
    status = head.decode("latin-1").partition("\r\n")[0]
    if status.split()[1:2] != ["200"]:
        raise OSError(errno.ECONNREFUSED, f"The run's proxy answered {status} for {target}.")


def _hook_socket(socket: Any) -> None:
    look_up, connect = socket.getaddrinfo, socket.socket.connect
    connect_ex = socket.socket.connect_ex

    def getaddrinfo(host: Any, port: Any, *rest: Any, **options: Any) -> Any:
        name = os.fsdecode(host or "")
        if port not in _HTTPS_PORTS or _is_loopback(name) or _is_address(name):
            return look_up(host, port, *rest, **options)
        address = (_made_up_address(name), 443)
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", address)]

    def is_for_proxy(connection: Any, address: Any) -> bool:
        return bool(connection.type == socket.SOCK_STREAM and _remote_host(address))

    def connect_by_proxy(connection: Any, address: Any) -> None:
        if is_for_proxy(connection, address):
            _open_tunnel(connection, connect, str(_remote_host(address)))
        else:
            connect(connection, address)

    def connect_ex_by_proxy(connection: Any, address: Any) -> Any:
        if not is_for_proxy(connection, address):
            return connect_ex(connection, address)
        try:
            connect_by_proxy(connection, address)
        except OSError as error:
            return error.errno or 1
        return 0

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect = connect_by_proxy
    socket.socket.connect_ex = connect_ex_by_proxy


def _hook_aiohttp(aiohttp: Any) -> None:
    """With aiodns or uvloop, or on Windows, it would get round the hook in `socket`."""
    import functools

    create = aiohttp.ClientSession.__init__

    @functools.wraps(create)
    def create_trusting(session: Any, *arguments: Any, **options: Any) -> None:
        create(session, *arguments, **{**options, "trust_env": True})

    aiohttp.ClientSession.__init__ = create_trusting


# Child processes


def _with_run_variables(given: dict[str, str], settings: Any) -> dict[str, str]:
    environment = {"PATH": os.defpath, **settings["variables"], **given}
    for name, (entry, separator) in settings["lists"].items():
        value = environment.get(name)
        if not value:
            environment[name] = entry
        elif not (value + separator).startswith(entry + separator):
            environment[name] = entry + separator + value
    return environment


def _is_cli(program: Any, folder: Any, settings: Any) -> bool:
    import re

    path = os.fsdecode(program)
    names = [path]
    if os.path.dirname(path):
        names.append(os.path.realpath(os.path.join(os.fsdecode(folder or ""), path)))
    return any(re.search(settings["cliFile"], name, re.I) for name in names)


def _shell_command_in_run(command: Any, settings: Any) -> str:
    import re

    command = os.fsdecode(command)
    for pattern, text in settings["shellRewrites"]:
        command = re.sub(pattern, r"\g<1>" + text.replace("\\", r"\\"), command)
    return str(command)


def _command_line_in_run(line: str, folder: Any, settings: Any) -> str:
    import re
    import subprocess

    first = re.match(r'\s*(?:"([^"]*)"|(\S+))', line)
    if first and _is_cli(first[1] or first[2] or "", folder, settings):
        return subprocess.list2cmdline(settings["shim"]) + line[first.end() :]
    is_shell = first and re.search(r'(?i)\bcmd(\.exe)?"?$', first[0])
    return _shell_command_in_run(line, settings) if is_shell else line


def _command_in_run(options: dict[str, Any], settings: Any) -> dict[str, Any]:
    """The arguments of `Popen` to change."""
    import re

    is_one_word = isinstance(options["args"], (str, bytes, os.PathLike))
    words = [options["args"]] if is_one_word else list(options["args"])
    program = os.fsdecode(options.get("executable") or words[0])
    if options.get("shell"):
        words[0] = _shell_command_in_run(words[0], settings)
    elif _is_cli(program, options.get("cwd"), settings):
        return {"args": [*settings["shim"], *words[1:]], "executable": None}
    elif sys.platform == "win32" and is_one_word:  # which there is a whole command line
        return {"args": _command_line_in_run(os.fsdecode(words[0]), options.get("cwd"), settings)}
    elif re.fullmatch(r"(?i)((ba|da|z|k)?sh|cmd)(\.exe)?", os.path.basename(program)):
        for index in range(1, len(words)):
            if re.fullmatch("-[a-z]*c|/c", os.fsdecode(words[index - 1])):
                words[index] = _shell_command_in_run(words[index], settings)
    return {"args": words[0] if is_one_word else words}


def _hook_subprocess(subprocess: Any) -> None:
    import functools

    start = subprocess.Popen.__init__
    spelled = str.upper if sys.platform == "win32" else str

    @functools.wraps(start)
    def start_in_run(process: Any, *arguments: Any, **options: Any) -> None:
        options.update({_POPEN_PARAMETERS[index]: value for index, value in enumerate(arguments)})
        given = os.environ if options.get("env") is None else options["env"]
        environment = {spelled(os.fsdecode(name)): os.fsdecode(given[name]) for name in given}
        settings = _settings(environment)
        options["env"] = _with_run_variables(environment, settings)
        if options.get("args"):
            options.update(_command_in_run(options, settings))
        start(process, **options)

    subprocess.Popen.__init__ = start_in_run


def _hook_startfile() -> None:
    if sys.platform == "win32":
        start = os.startfile

        def startfile(path: Any, *rest: Any, **options: Any) -> None:
            import subprocess

            if os.fsdecode(path).startswith(("http://", "https://")):
                subprocess.call([_settings({})["variables"]["BROWSER"], path])
            else:
                start(path, *rest, **options)

        os.startfile = startfile  # type: ignore[assignment]


# Loading


class _AfterImport:
    """An import finder that leaves the finding to the others, and then applies a hook."""

    def __init__(self, hooks: dict[str, Callable[[Any], None]]) -> None:
        self._hooks = hooks

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._hooks:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        finders = (finder for finder in later if hasattr(finder, "find_spec"))
        spec = next(
            filter(None, (finder.find_spec(name, path, target) for finder in finders)), None
        )
        if spec and spec.loader:
            spec.loader = _HookingLoader(spec.loader, self._hooks[name])  # type: ignore[assignment]
        return spec


class _HookingLoader:
    def __init__(self, loader: Any, hook: Callable[[Any], None]) -> None:
        self._loader = loader
        self._hook = hook

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._hook(module)


def _install() -> None:
    hooks: dict[str, Callable[[Any], None]] = {
        "socket": _hook_socket,
        "aiohttp": _hook_aiohttp,
        "subprocess": _hook_subprocess,
    }
    for name in hooks.keys() & sys.modules.keys():  # which a .pth file has imported
        hooks[name](sys.modules[name])
    _hook_startfile()
    sys.meta_path.insert(0, _AfterImport(hooks))


def _load_next_sitecustomize() -> None:
    """Python loads only the first, and the user or the system may have one."""
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this_module)


if __name__ == "sitecustomize":
    if _OWN_SETTINGS:
        _install()
    _load_next_sitecustomize()
