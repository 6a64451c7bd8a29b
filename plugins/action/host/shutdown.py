"""How each operating system is told to restart, and how to tell afterwards that it did."""

from __future__ import annotations

import shlex

from msgspec import Struct

# Prints the kernel's name and, if it has one, the distribution's.
NAME_THE_SYSTEM = 'uname -s; test -r /etc/os-release && . /etc/os-release; echo "$ID"'
_KERNELS = ("linux", "freebsd", "openbsd", "darwin", "sunos", "aix", "vmkernel")


class System(Struct, frozen=True):
    kernel: str
    distribution: str = ""

    @classmethod
    def named(cls, output: str) -> System:
        """From the output of NAME_THE_SYSTEM, which a login script may have put words before."""
        words = output.lower().split()
        kernel = next((word for word in reversed(words) if word in _KERNELS), "linux")
        return cls(kernel, words[-1] if words else "")

    def restart_command(self, seconds: int, message: str) -> str:
        minutes = seconds // 60
        quoted = shlex.quote(message)
        match self:
            case System(distribution="alpine"):  # BusyBox has no shutdown
                return "reboot"
            case System(distribution="void") | System(kernel="openbsd" | "darwin"):
                return f"shutdown -r +{minutes} {quoted}"
            case System(kernel="freebsd"):
                return f"shutdown -r +{seconds}s {quoted}"
            case System(kernel="sunos"):
                return f"shutdown -y -g {seconds} -i 6 {quoted}"
            case System(kernel="aix"):
                return "shutdown -Fr"
            case System(kernel="vmkernel"):
                return f"reboot -d {seconds}"
        return f"shutdown -r {minutes} {quoted}"

    def boot_command(self) -> str:
        """A command whose output differs after every start."""
        if self.kernel == "linux":
            return "cat /proc/sys/kernel/random/boot_id"
        if self.kernel.endswith("bsd"):
            return "/sbin/sysctl kern.boottime"
        if self.kernel == "vmkernel":
            return "grep booted /var/log/vmksummary.log | tail -n 1"
        return "who -b"
