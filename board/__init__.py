"""One markdown file through which coding agents work together. Only the names in `__all__` are public."""

# The names load on first use, because the edit hook imports this package on every edit.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from board.api import Board, Tasks
    from board.errors import BoardError, InvalidInput, Refused, TimedOut, Unavailable, Unfinished
    from board.records import (
        Briefing,
        Claim,
        DeadLetter,
        Finding,
        LintReport,
        Page,
        PlanReport,
        Post,
        Status,
        SyncReport,
        Takeover,
        Task,
    )

__version__ = "0.3.0"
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
    "PlanReport",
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'board' has no attribute {name!r}")
        from board import api, errors, records

        return next(getattr(module, name) for module in (errors, records, api) if hasattr(module, name))
