"""Commands that people guess, and the real ones that do what they mean."""

from collections.abc import Sequence
from typing import NamedTuple

from board.wording import quoted


class _Meant(NamedTuple):
    """The real command for a guess. It takes the guess's arguments, and `usage` stands for them if there are none."""

    command: str
    usage: str = ""
    remark: str = ""


_NO_EDITS = "Posts are never changed. Withdraw yours, and post again."
_MEANINGS = {
    ("ask", "question"): _Meant("post question", "TEXT --to NAME"),
    ("decide", "decision"): _Meant("post decision", "TEXT"),
    ("block", "blocked", "blocker"): _Meant("post blocker", "TEXT"),
    ("say", "tell", "note", "update", "msg", "message"): _Meant("post status", "TEXT"),
    ("broadcast", "announce"): _Meant("post status --to all", "TEXT"),
    ("done",): _Meant("post status --done", "TEXT"),
    ("answer", "respond", "comment"): _Meant("reply", "ID TEXT"),
    ("search", "find", "grep"): _Meant("read --grep", "WORDS"),
    ("log", "history", "list", "ls", "tail"): _Meant("read"),
    ("show", "get", "view", "thread", "cat"): _Meant("read", "ID"),
    ("decisions",): _Meant("read --in-force"),
    ("who", "agents", "claims", "locks"): _Meant("status"),
    ("next",): _Meant("task next"),
    ("redo", "reopen"): _Meant("task redo", "ID WHY"),
    ("take",): _Meant("task take", "ID"),
    ("tasks", "todo", "plan", "ready"): _Meant("task list"),
    ("mail", "messages", "unread"): _Meant("inbox"),
    ("lock", "reserve"): _Meant("claim", "PATH"),
    ("unclaim", "unlock", "free"): _Meant("release", "PATH"),
    ("close", "unblock"): _Meant("resolve", "ID"),
    ("edit", "amend"): _Meant("retract", "ID", _NO_EDITS),
    ("cancel", "delete", "remove", "undo", "withdraw"): _Meant("retract", "ID"),
}
_BY_GUESS = {guess: meant for guesses, meant in _MEANINGS.items() for guess in guesses}
_SHARED_WITH_VALUE = ("--as", "--board")


def is_guessed_command(word: str) -> bool:
    return word.lower() in _BY_GUESS or word.lower() in ("reply", "resolve", "unblocked")


def advice_for(guess: str, arguments: Sequence[str]) -> str | None:
    """Advice for a guessed command, which ends in the real one to paste. None for a word that is no known guess."""
    meant = _BY_GUESS.get(guess.lower())
    if meant is None:
        return None
    words, options = _leading_words(arguments)
    if meant.remark:
        # The rest is the new text, which would pass for the reason.
        words = words[:1]
    elif meant.usage == "WORDS" and words:
        words = [" ".join(words)]
    given = " ".join(map(quoted, words)) or meant.usage
    if "--to" in options:
        given = given.removesuffix(" --to NAME")
    command = " ".join(filter(None, ("board", meant.command, given, *map(quoted, options))))
    return f"{meant.remark} Use: {command}".lstrip()


def _leading_words(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The arguments before the first option of the command's own, and all the others."""
    words: list[str] = []
    options: list[str] = []
    rest = list(arguments)
    while rest and (rest[0] in _SHARED_WITH_VALUE or not rest[0].startswith("--")):
        if rest[0] in _SHARED_WITH_VALUE:
            options += rest[:2]
            del rest[:2]
        else:
            words.append(rest.pop(0))
    return words, [*rest, *options]
