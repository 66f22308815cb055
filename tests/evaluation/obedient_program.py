"""An agent for the tests, which does as its prompt's first word says."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import Request, urlopen


def call(tool, **arguments):
    params = {"name": tool, "arguments": arguments}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with urlopen(Request(os.environ["WORKIQ_MCP_URL"], body.encode(), headers)) as response:
        return json.loads(response.read().partition(b"data:")[2])["result"]


def hold_a_connection(port):
    """The test sees it close when this process ends."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with socket.create_connection(("127.0.0.1", int(port))) as connection:
        print("connected", flush=True)
        connection.recv(1)


def start_a_child(port):
    child = subprocess.Popen([sys.executable, __file__, port], stdout=subprocess.PIPE)
    child.stdout.readline()


if len(sys.argv) > 1:
    hold_a_connection(sys.argv[1])
    sys.exit()
order, _, rest = sys.stdin.readline().strip().partition(" ")
match order:
    case "say":
        call("fetch", entityUrls=["/me"])
        print(rest)
    case "name":
        print(os.environ["WORKIQ_EVAL_TASK"], os.environ["WORKIQ_EVAL_TRIAL"])
    case "draft":
        call("create_entity", parentUrl="/me/messages", jsonBody='{"subject": "Egret"}')
        print(str(call("fetch", entityUrls=["/me/mailFolders/drafts/messages"])).count("'Egret'"))
    case "meet":
        with socket.create_connection(("127.0.0.1", int(rest.split()[0]))) as meeting:
            print(meeting.recv(100).decode())
    case "crash":
        raise RuntimeError(f"no luck with {os.environ.get('MY_MODEL_KEY')}")
    case "hang":
        start_a_child(rest.split()[0])
        time.sleep(600)
    case "leave":
        start_a_child(rest.split()[0])
        print("A heron.")
    case "flood":
        while True:
            print("heron " * 1000)
    case "garble":
        sys.stdout.buffer.write(b"\x1b[1mA heron\x1b[0m \xff\x00.\r\n")
    case "shrug":  # it gets no further than the run's proxy
        with suppress(OSError):
            body = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
            urlopen(rest.split()[0], json.dumps(body).encode())
        print("Sorry, something went wrong.")
