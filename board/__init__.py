"""One markdown file through which coding agents work together. Only the names in `__all__` are public."""

# The names load on first use, because the edit hook imports this package on every edit.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from board.actions.team.briefing import Briefing
    from board.actions.team.status import Status
    from board.actions.team.takeover import Takeover
    from board.api import Board
    from board.core.page import Page
    from board.document.model import Post
    from board.errors import BoardError, InvalidInput, Refused, TimedOut, Unavailable, Unfinished
    from board.lint.model import Finding, LintReport
    from board.state.claims import Claim
    from board.state.tasks import Task
    from board.storage.sidecar.inbox import DeadLetter
    from board.sync.report import SyncReport
    from board.task_api import Tasks

__version__ = "0.2.0"
__all__ = [
    "Board",
    "BoardError",
    "Briefing",
    "Claim",
    "DeadLetter",
    "Finding",
    "InvalidInput",
    "LintReport",
    "Page",
    "Post",
    "Refused",
    "Status",
    "SyncReport",
    "Takeover",
    "Task",
    "Tasks",
    "TimedOut",
    "Unavailable",
    "Unfinished",
]
_MODULES = {
    "Board": "api",
    "Briefing": "actions.team.briefing",
    "Claim": "state.claims",
    "DeadLetter": "storage.sidecar.inbox",
    "Finding": "lint.model",
    "LintReport": "lint.model",
    "Page": "core.page",
    "Post": "document.model",
    "Status": "actions.team.status",
    "SyncReport": "sync.report",
    "Takeover": "actions.team.takeover",
    "Task": "state.tasks",
    "Tasks": "task_api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'board' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"board.{_MODULES.get(name, 'errors')}"), name)
