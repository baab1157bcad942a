from collections.abc import Sequence

from board.agents.doctor import FAULT, Check
from board.api import Board, FrontEnd
from board.cli.options import As, BoardPath, Json
from board.cli.output import Output
from board.document.text import printable


def doctor(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> int:
    """Check the board, its lock and all that setup installs, and give the fix for each fault. Exit code 1 if any.

    \b
    Example:
      board doctor
    """
    # The checks report such faults themselves.
    checks = Board(board_path, _front_end=FrontEnd(on_fault=lambda _: None)).doctor()
    is_healthy = all(check.state != FAULT for check in checks)
    Output(as_json).show(
        lambda: {"ok": is_healthy, "checks": [check._asdict() for check in checks]}, lambda: _checks_text(checks)
    )
    return 0 if is_healthy else 1


def _checks_text(checks: Sequence[Check]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{check.state:<6}{check.name}: {check.message}")
        if check.fix:
            lines.append(f"      fix: {check.fix}")
    return printable("\n".join(lines))
