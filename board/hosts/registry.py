"""The hosts that `board` knows. Each name is a module in this folder that has a `HOST`."""

from board.hosts.host import Host

NAMES = ("claude", "codex", "gemini", "copilot", "opencode")


def host_named(name: str) -> Host:
    """The host of this name. Only its own file is loaded."""
    if name not in NAMES:
        raise LookupError(f"There is no host {name}. The hosts are {'|'.join(NAMES)}.")
    # Loading `importlib` would add a fiftieth to every hook.
    host: Host = __import__(f"board.hosts.{name}", fromlist=["HOST"]).HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in NAMES]
