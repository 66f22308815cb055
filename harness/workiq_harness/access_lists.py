"""Windows ignores a file's mode. Without an access list of its own, a file gets its folder's."""

import sys

assert sys.platform == "win32"

from pathlib import Path

import pywintypes
import win32api
import win32file
import win32security


def create_for_user_only(path: Path) -> None:
    """The list is there from the first moment. A file that exists is left as it is."""
    attributes = win32security.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = (
        win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"D:P(A;;FA;;;{_user()})",  # nothing inherited, and full access for the user
            win32security.SDDL_REVISION_1,
        )
    )
    shared = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_WRITE | win32file.FILE_SHARE_DELETE
    try:
        win32file.CreateFile(
            str(path), win32file.GENERIC_WRITE, shared, attributes, win32file.OPEN_ALWAYS, 0, None
        ).Close()
    except pywintypes.error as error:
        raise OSError(None, error.strerror, str(path), error.winerror) from None


def _user() -> str:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return str(win32security.ConvertSidToStringSid(user))
