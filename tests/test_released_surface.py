"""Whatever a program could call in the last release is still there, with the same arguments.

To freeze a new release: python -m tests.test_released_surface > tests/fixtures/released-surface.txt
"""

import contextlib
import inspect
import io
import re
from pathlib import Path

import board
from board.cli.main import COMMANDS, _run

RELEASED = Path(__file__).parent / "fixtures/released-surface.txt"


def surface():
    yield from board.__all__
    for public in (board.Board, board.Tasks):
        for name, method in inspect.getmembers(public, inspect.isfunction):
            if not name.startswith("_") or (public, name) == (board.Board, "__init__"):
                arguments = list(inspect.signature(method).parameters.values())[1:]
                positional = [each for each in arguments if each.kind is not each.KEYWORD_ONLY]
                for each in arguments:
                    where = f"at {positional.index(each)}" if each in positional else "by name"
                    default = "" if each.default is each.empty else f" = {each.default!r}"
                    yield f"{public.__name__}.{name}({each.name} {where}{default})"
                yield f"{public.__name__}.{name}"
    task_commands = [
        ["task", name]
        for name in ("add", "next", "take", "done", "land", "fail", "drop", "edit", "cancel", "redo", "list")
    ]
    for words in (*([name] for name in COMMANDS), *task_commands):
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            _run([*words, "--help"])
        options = re.findall(r"(?m)^  (?:(-\w), )?(--[\w-]+)", shown.getvalue().partition("Options:")[2])
        yield f"board {' '.join(words)} {' '.join(sorted(filter(None, sum(options, ()))))}"


def test_all_of_it_is_still_there():
    def pieces(lines):
        for line in lines:
            command, *options = line.split(" -") if line.startswith("board ") else [line]
            yield from ((command, option) for option in (None, *options))

    released = set(pieces(RELEASED.read_text(encoding="utf-8").splitlines()))
    assert {("Board.claim(why at 1 = '')", None), ("board claim", "-take")} <= released
    assert released - set(pieces(surface())) == set()


if __name__ == "__main__":
    print(*surface(), sep="\n")
