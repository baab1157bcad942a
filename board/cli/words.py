"""Joining the words of a text that was typed without quotes, where only one reading is possible."""

import os
from collections.abc import Container
from typing import Any

from board.cli.guesses import is_guessed_command
from board.document.kinds import KINDS
from board.document.markers import misspelt_kind
from board.errors import InvalidInput

# What the help calls an argument, or an option's value, that is free text.
_TEXTS = ("TEXT", "WHY", "TASK")


def with_text_joined(command: Any, arguments: list[str]) -> list[str]:
    """The arguments of typer's `command`, with the words of its text made one argument."""
    if subcommand := getattr(command, "commands", {}).get(next(iter(arguments), None)):
        return [arguments[0], *with_text_joined(subcommand, arguments[1:])]
    with_value = [each for each in command.params if each.param_type_name == "option" and not each.is_flag]
    values = {name: each.metavar for each in with_value for name in each.opts}
    slots = [each.metavar for each in command.params if each.param_type_name == "argument"]
    plain = _plain_positions(arguments, values)
    texts = [number for number, slot in enumerate(slots) if slot in _TEXTS]
    if not texts:
        options = [name for name in values if values[name] in _TEXTS]
        # Without a path, `release` frees everything.
        return _with_reasons_joined(arguments, options, plain, needs_path=command.name != "leave")
    if "--based-on" in arguments:
        # Its ids are plain words too.
        return arguments
    lacks_kind = slots[0] == "KIND" and command.name == "post" and plain and not _may_be_kind(arguments[plain[0]])
    positions = plain if lacks_kind else plain[texts[0] :]
    if len(positions) < 2 or (lacks_kind and len(positions) == 2 and _is_quoted(arguments[positions[1]])):
        return arguments
    # A command that was pasted, with the words added to it.
    words = positions[1:] if arguments[positions[0]] == slots[texts[0]] else positions
    text = [arguments[each] for each in words]
    is_split = words[-1] - words[0] >= len(words) and "--" not in arguments[words[0] : words[-1]]
    # As in `--path a.py b.py c.py`, or `--to Web Dev hello`.
    may_be_values = words[0] > 1 and any(each.multiple and arguments[words[0] - 2] in each.opts for each in with_value)
    if len(text) > 1 and (is_split or may_be_values or text[0] == "-" or any(map(_is_quoted, text))):
        raise InvalidInput("bad-usage", "The text is one argument. Put it in quotes, and any name with a space too.")
    return _replaced(arguments, positions, " ".join(text))


def _with_reasons_joined(
    arguments: list[str], options: Container[str], plain: list[int], needs_path: bool
) -> list[str]:
    """Join the words after `-m` or `--take`, unless one of them could be a path, or has to be."""
    are_plain = set(plain)
    for start in reversed(range(1, len(arguments) - 1)):
        if arguments[start - 1] not in options or _is_quoted(arguments[start]):
            continue
        end = start + 1
        while end in are_plain:
            end += 1
        lacks_path = needs_path and not (plain and plain[0] < start)
        if not lacks_path and not any(map(_may_be_path, arguments[start + 1 : end])):
            arguments = _replaced(arguments, list(range(start, end)), " ".join(arguments[start:end]))
    return arguments


def _plain_positions(arguments: list[str], with_value: Container[str]) -> list[int]:
    """Where the arguments stand that are neither an option nor its value."""
    positions: list[int] = []
    is_value = False
    for position, argument in enumerate(arguments):
        if is_value:
            is_value = False
        elif argument == "--":
            return [*positions, *range(position + 1, len(arguments))]
        elif argument.startswith("-") and argument != "-":
            is_value = argument in with_value
        else:
            positions.append(position)
    return positions


def _replaced(arguments: list[str], positions: list[int], text: str) -> list[str]:
    """The arguments with the text at the last of these positions, and nothing at the others."""
    dropped = set(positions[:-1])
    return [text if at == positions[-1] else each for at, each in enumerate(arguments) if at not in dropped]


def _is_quoted(argument: str) -> bool:
    return len(argument.split()) > 1


def _may_be_kind(word: str) -> bool:
    return word.lower() in KINDS or is_guessed_command(word) or misspelt_kind(word) is not None


def _may_be_path(word: str) -> bool:
    return any(sign in word.rstrip(".?:") for sign in "/\\.*?{:") or os.path.lexists(word)
