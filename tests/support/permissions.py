"""Who can open a file, by its mode or by Windows' access list."""

from support.processes import ON_WINDOWS

_SYSTEM = "S-1-5-18"  # which, like root, can open anything; Wine lists it on every file


def is_private(path):
    if not ON_WINDOWS:
        return path.stat().st_mode & 0o077 == 0
    import win32security

    wanted = win32security.DACL_SECURITY_INFORMATION
    entries = win32security.GetFileSecurity(str(path), wanted).GetSecurityDescriptorDacl()
    admitted = (entries.GetAce(index)[-1] for index in range(entries.GetAceCount()))
    return set(map(win32security.ConvertSidToStringSid, admitted)) <= {_user(), _SYSTEM}


def _user():
    import win32api
    import win32security

    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return win32security.ConvertSidToStringSid(user)
