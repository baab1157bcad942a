"""Recognising a file system that another machine may share.

Locks need not reach the other side of one, a `stat` may be seconds old, and SQLite rules out its write-ahead log there,
since that lives in shared memory.
"""

import os
import sys

_NETWORK = ("nfs", "cifs", "smb", "afp", "afs", "ceph", "davfs", "webdav", "glusterfs", "lustre", "gpfs")
# Folders that a virtual machine has from its host, as in Docker Desktop and WSL.
_VIRTUAL = ("9p", "drvfs", "virtiofs", "fakeowner", "grpcfuse", "osxfs", "vboxsf", "vmhgfs", "prl_fs")
_FUSE = ("fuse", "macfuse", "osxfuse")
# A disk of this machine, and the root of a container that runs without privileges.
_LOCAL_FUSE = ("fuseblk", "fuse.fuse-overlayfs")


def mount_name(folder: str) -> str:
    """A name for the folder's mount that differs for each machine and mount, and is quick to get."""
    machine = os.environ.get("COMPUTERNAME", "") if sys.platform == "win32" else os.uname().nodename
    return f"{machine} {os.stat(folder).st_dev}"


def lock_domain(folder: str) -> str:
    """A name shared by all whose locks on this folder meet, such as containers with one kernel and one mount."""
    try:
        with open("/proc/sys/kernel/random/boot_id", encoding="ascii") as file:
            return f"{file.read().strip()} {os.stat(folder).st_dev}"
    except OSError:
        return mount_name(folder)


def doubtful_type(folder: str) -> str | None:
    """The type of the file system that has this real path, or None if it can be trusted."""
    import psutil

    if folder.startswith("\\\\"):
        return "network share"
    try:
        around = [each for each in psutil.disk_partitions(all=True) if _contains(each.mountpoint, folder)]
    except OSError:
        return None
    if not around:
        return None
    # Of two mounts on one folder, the later hides the earlier.
    mount = max(reversed(around), key=lambda each: len(each.mountpoint))
    if "remote" in mount.opts.split(","):
        return "network share"
    is_doubtful = mount.fstype.startswith((*_NETWORK, *_VIRTUAL, *_FUSE)) and mount.fstype not in _LOCAL_FUSE
    return mount.fstype if is_doubtful else None


def _contains(top: str, folder: str) -> bool:
    return os.path.join(folder, "").startswith(os.path.join(top, ""))
