"""A network namespace with only loopback, so that a host can reach the stand-in model and nothing else.

A small process, this file run as a script, holds the namespace open. It makes a listening socket there and hands it
to the test's process, where the model then runs, beside the scenario's callbacks.
"""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# From <linux/sockios.h> and <net/if.h>. They do the work of `ip link set lo up`, which not every machine has.
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


class Network:
    def __init__(self):
        # Anyone but root needs a user namespace to make a network namespace.
        self._needs_user = os.geteuid() != 0
        as_root = ["--map-root-user"] if self._needs_user else []
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._holder = subprocess.Popen(
                ["unshare", "--net", *as_root, sys.executable, "-I", __file__], stdin=theirs
            )
        _, descriptors, _, _ = socket.recv_fds(self._channel, 16, 1)
        assert descriptors, "`unshare --net` failed, and no host may run without it"
        self.listener = socket.socket(fileno=descriptors[0])
        self.listener.set_inheritable(False)
        self._identity = os.readlink(f"/proc/{self._holder.pid}/ns/net")
        assert self._identity != os.readlink("/proc/self/ns/net")

    def inside(self, command):
        """The command line that runs `command` in the namespace."""
        as_user = ["--user", "--preserve-credentials"] if self._needs_user else []
        return ["nsenter", f"--target={self._holder.pid}", "--net", *as_user, *map(str, command)]

    def processes(self):
        """The arguments of each process in the namespace, by its id."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.readlink(process / "ns/net") == self._identity:
                    found[int(process.name)] = (process / "cmdline").read_text(errors="replace").split("\0")
        return found

    def programs(self):
        """The same, without the process that holds the namespace open."""
        return {pid: arguments for pid, arguments in self.processes().items() if pid != self._holder.pid}

    def end_programs(self):
        """End all that was started in the namespace, and keep that open."""
        for process_id in self.programs():
            with suppress(OSError):
                os.kill(process_id, signal.SIGKILL)

    def close(self):
        """End what still runs in the namespace: hosts leave servers and daemons behind, and all of them are ours."""
        self.end_programs()
        self._holder.kill()
        self._holder.wait()
        self._channel.close()
        self.listener.close()


def hold_namespace():
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    listener = socket.create_server(("127.0.0.1", 0))
    channel = socket.socket(fileno=sys.stdin.fileno())
    socket.send_fds(channel, [b"listener"], [listener.fileno()])
    # This returns when the test's process has gone.
    channel.recv(1)


if __name__ == "__main__":
    hold_namespace()
