"""`harness view`."""

import gc
import os
import tempfile
import webbrowser
from pathlib import Path

import msgspec

from workiq_harness.agent.flow import load_flow
from workiq_harness.evaluation.report_files import load_report
from workiq_harness.viewer.cassette_page import cassette_page
from workiq_harness.viewer.flow_page import flow_page
from workiq_harness.viewer.report_page import report_page
from workiq_mock.cassette.files import locate
from workiq_mock.errors import BadInput
from workiq_mock.terminal import notice, printable
from workiq_mock.user_files import check_writable, read_utf8, replace_file

_MARKERS = ("flow_format", "report_format")


def save_page(path: str, output: str) -> int:
    check_writable(output)
    if os.path.realpath(output) == os.path.realpath(locate(path)):
        raise BadInput(f"Cannot write {output}: it is the file to be shown.")
    replace_file(output, _page_of(path))
    notice(f"Saved {output}.")
    return 0


def _page_of(name: str) -> bytes:
    title = os.path.basename(name)  # a page is passed around, and a folder can name its owner
    match _marker_in(name):
        case "flow_format":
            return flow_page(load_flow(name), title)
        case "report_format":
            return report_page(load_report(name), title)
    gc.disable()  # looking for cycles, of which there are few, takes a tenth of a large page's time
    try:
        return cassette_page(name, title)
    finally:
        gc.enable()


def _marker_in(name: str) -> str | None:
    """The key that tells a flow or a report from a cassette."""
    data = read_utf8(locate(name))
    try:
        keys = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    except msgspec.ValidationError:
        raise BadInput(f"{name}: neither a cassette nor a flow, nor a report.") from None
    except (msgspec.DecodeError, RecursionError):  # the right loader will say what is wrong
        return next((key for key in _MARKERS if f'"{key}"'.encode() in data), None)
    return next((key for key in _MARKERS if key in keys), None)


def open_page(path: str) -> int:
    """The file is left in place: the browser may read it after this process has ended."""
    page = _page_of(path)
    try:
        with tempfile.NamedTemporaryFile(prefix="workiq-", suffix=".html", delete=False) as file:
            file.write(page)
    except OSError as error:
        raise BadInput(f"Cannot write a temporary file: {error.strerror}. Give -o.") from None
    print(printable(file.name), flush=True)
    if not webbrowser.open(Path(file.name).as_uri()):
        notice("No browser could be started. Open that file yourself.")
    return 0
