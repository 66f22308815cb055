"""Windows has no process group that can be ended as a whole. It has jobs."""

import sys

assert sys.platform == "win32"

import ctypes

import win32api
import win32con
import win32job


class Job:
    """A process and all that it starts, which end at `close`, or when this process is killed."""

    def __init__(self, suspended_pid: int) -> None:
        """The process begins to run here, so it has had no time to start a child outside."""
        self._handle = win32job.CreateJobObject(None, "")
        kind = win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(self._handle, kind)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(self._handle, kind, limits)
        process = win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, suspended_pid)
        try:
            win32job.AssignProcessToJobObject(self._handle, process)
            # `subprocess` has closed the thread's handle, which ResumeThread would need.
            ctypes.windll.ntdll.NtResumeProcess(ctypes.c_void_p(int(process)))
        finally:
            process.Close()

    def close(self) -> None:
        win32job.TerminateJobObject(self._handle, 1)
        self._handle.Close()
