"""One step of a session, and the edits that it makes, in the same terms for every host."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# The moments at which a hook runs.
START = "start"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
PERMISSION = "permission"
AFTER_TOOL = "after tool"
COMPACTION = "compaction"
STOP = "stop"
# The end of a turn that the model could not finish.
FAILURE = "failure"
END = "end"
SUBAGENT_START = "subagent start"
SUBAGENT_END = "subagent end"

# The cause of a start or an end that is the user's `/clear`.
CLEAR = "clear"
# The cause of a start that only follows a compaction.
COMPACT = "compact"

# The causes of a failure.
USAGE_LIMIT = "usage limit"
ERROR = "error"

# Headings in a patch.
_UPDATE = "*** Update File"
_MOVE = "*** Move to"


class Edit:
    """A change to the file at `path`. It `is_whole` if it replaces, moves or removes all of the file."""

    def __init__(self, path: str, is_whole: bool) -> None:
        self.path = path
        self.is_whole = is_whole


class Event:
    """One step of a session, as a hook sees it. A host fills in what it knows, and the rest keeps these defaults."""

    # Why the session starts or ends, in the host's word, or the cause of a failure.
    cause = ""
    # The session whose place this one takes, if the host says so.
    follows: str | None = None
    # The id under which a subagent counts as a session of its own.
    subagent: str | None = None
    was_stop_held = False

    tool = ""
    tool_input: Any = None
    tool_response: Any = None
    # What the tool is about to change, with real, absolute paths.
    edits: Sequence[Edit] = ()
    # What a shell is about to run.
    command: str | None = None
    command_folder = ""
    # False for PowerShell and cmd.
    has_posix_shell = True
    # Whether the command has to be judged, since no cached verdict covers it.
    is_command_in_doubt = False
    # After a command: the held files that have changed since it began, and when that was.
    changed_files: Sequence[str] = ()
    command_began = 0.0
    # The name of the tool, if it is one of our MCP server's.
    board_tool: str | None = None

    # From the hook's command line: the id of the host's process, and which of several installed hooks this is.
    process_id: int | None = None
    installation = ""
    # Whether this hook is to stay, and wake the session when a post needs it.
    is_waker = False

    def __init__(self, *, name: str, moment: str | None, session: str, cwd: str) -> None:
        """Start an event. `name` is the host's own word for the `moment`, which is None for one that we ignore."""
        self.name = name
        self.moment = moment
        self.session = session
        self.cwd = cwd
        # What keeps the guard from working as it should, in words for the agent and its user.
        self.faults: list[str] = []

    @property
    def actor(self) -> str:
        """The session that takes this step."""
        return self.subagent or self.session

    @property
    def ending_command_of(self) -> str | None:
        """The session whose shell command ends with this step, if one does."""
        return self.actor if self.command_began else None

    @property
    def may_call_board(self) -> bool:
        return self.board_tool is not None or "board" in (self.command or "")

    @property
    def may_tell_name(self) -> bool:
        """Whether this is the result of an MCP tool that says under which name it was used."""
        return self.moment == AFTER_TOOL and self.board_tool in ("join", "claim")


def edits_in_patch(patch: str) -> list[Edit]:
    """The files that a patch in the format of `apply_patch` changes."""
    edits: list[Edit] = []
    for line in patch.split("\n"):
        action, _, path = line.strip().partition(": ")
        if action == _MOVE and edits:
            # The file on the line before is about to go.
            edits[-1].is_whole = True
        if action in (_UPDATE, _MOVE, "*** Add File", "*** Delete File"):
            edits.append(Edit(path.strip(), is_whole=action != _UPDATE))
    return edits
