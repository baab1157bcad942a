"""Where `install` puts the hosts."""

import os
from pathlib import Path

VARIABLE = "BOARD_TEST_HOSTS"
FOLDER = Path(os.environ.get(VARIABLE, "")).absolute()
# The hosts are started by their full paths, so that a copy that the machine has is never run.
HOSTS = FOLDER / "node_modules" / ".bin"
# Node, tmux and ripgrep.
TOOLS = FOLDER / "tools" / "bin"
# Bubblewrap, socat and uv, which only the tests of sandboxes put on the PATH.
SANDBOX_TOOLS = FOLDER / "sandbox" / "bin"
# The home in which `install` starts the hosts once, for those that unpack themselves.
FIRST_HOME = FOLDER / "home"


def is_up_to_date():
    record = FOLDER / "installed-lock.json"
    return record.exists() and record.read_bytes() == Path(__file__).with_name("package-lock.json").read_bytes()
