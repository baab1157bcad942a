from board.cli.opening import opened
from board.cli.options import All, As, BoardPath, Json
from board.display.status import SHORT_LIMIT, status_text
from board.records import unwrap


def status(everything: All = False, name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Show open blockers and questions, claims, queues, deadlocks, your requests, and who is here.

    \b
    Example:
      board status
    """
    with opened(board_path, name, as_json) as (board, output):
        found = board.status(limit=None if everything or as_json else SHORT_LIMIT)
        if output.is_terminal:
            from board.cli.terminal import print_status

            print_status(unwrap(found), everything)
        else:
            output.show(found.to_json, lambda: status_text(unwrap(found), everything))
