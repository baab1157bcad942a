"""One markdown file through which coding agents work together. Only the names in `__all__` are public."""

# The names load on first use, because the edit hook imports this package on every edit.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from board.actions.dead_letters import DeadLetter
    from board.actions.joining import Briefing
    from board.actions.reading import Page
    from board.actions.status import Status
    from board.actions.syncing import SyncReport
    from board.api import Board
    from board.document.model import Post
    from board.errors import BoardError, InvalidInput, Refused, TimedOut, Unavailable, Unfinished
    from board.lint.model import Finding, LintReport
    from board.state.claims import Claim

__version__ = "0.1.0"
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
    "TimedOut",
    "Unavailable",
    "Unfinished",
]
_MODULES = {
    "Board": "api",
    "Briefing": "actions.joining",
    "Claim": "state.claims",
    "DeadLetter": "actions.dead_letters",
    "Finding": "lint.model",
    "LintReport": "lint.model",
    "Page": "actions.reading",
    "Post": "document.model",
    "Status": "actions.status",
    "SyncReport": "actions.syncing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'board' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"board.{_MODULES.get(name, 'errors')}"), name)
