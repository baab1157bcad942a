"""The files that a command plainly writes, moves or removes."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from board.actions.shell.commands import Command, Options
from board.hosts.event import Edit

# Of one folder that is removed, moved or copied.
_MOST_FILES = 5000


def edits_by(command: Command) -> list[Edit]:
    if command.program in ("sed", "gsed"):
        return _sed(command)
    if command.program == "tee":
        options = Options(command.arguments)
        is_whole = not only_appends(command)
        return [Edit(os.path.realpath(path), is_whole) for path in _paths(command, options)]
    if command.program == "perl":
        return _perl(command)
    if command.program == "dd":
        targets = [command.path_of(word[3:]) for word in command.arguments if word and word.startswith("of=")]
        return [Edit(os.path.realpath(path), is_whole=True) for path in targets if path]
    if command.program == "truncate":
        options = Options(command.arguments, valued="-s -r --size --reference")
        return [Edit(os.path.realpath(path), is_whole=True) for path in _paths(command, options)]
    if command.program == "rm":
        return _rm(command)
    if command.program in ("mv", "cp"):
        return _move_or_copy(command)
    return []


def only_appends(command: Command) -> bool:
    return command.program == "tee" and Options(command.arguments).has("-a", "--append")


def _sed(command: Command) -> list[Edit]:
    # What follows `-i` in one word is a suffix, and no further option.
    arguments = [re.sub(r"^(-[nErsuz]*i).+", r"\1", word) if word else word for word in command.arguments]
    options = Options(arguments, valued="-e -f -l --expression --file")
    if not options.has("-i", "--in-place"):
        return []
    if not options.has("-e", "-f", "--expression", "--file"):
        del options.operands[:1]
    return [Edit(_located(path), is_whole=False) for path in _paths(command, options) if os.path.isfile(path)]


def _perl(command: Command) -> list[Edit]:
    """The edits of `perl -i -e SCRIPT FILE`, which is used as `sed -i` is. No other use of perl is read."""
    arguments = [re.sub(r"^(-[0-9alnpw]*i).+", r"\1", word) if word else word for word in command.arguments]
    options = Options(arguments, valued="-e -E -I -M -m")
    if not (options.has("-i") and options.has("-e", "-E")):
        return []
    return [Edit(_located(path), is_whole=False) for path in _paths(command, options) if os.path.isfile(path)]


def _rm(command: Command) -> list[Edit]:
    options = Options(command.arguments)
    is_recursive = options.has("-r", "-R", "--recursive")
    paths = [path for path in _paths(command, options) if is_recursive or not os.path.isdir(path)]
    return [Edit(file, is_whole=True) for path in paths for file in _files_at(_located(path))]


def _move_or_copy(command: Command) -> list[Edit]:
    options = Options(command.arguments, valued="-t -S --target-directory --suffix")
    has_folder = options.has("-t", "--target-directory")
    if len(options.operands) < (1 if has_folder else 2):
        return []
    target = command.path_of(options.value("-t", "--target-directory") if has_folder else options.operands.pop())
    is_into = target is not None and os.path.isdir(target) and not options.has("-T", "--no-target-directory")
    files = []
    for word in options.operands:
        source = command.path_of(word)
        moved = list(_files_at(_located(source))) if source else []
        if command.program == "mv":
            files += moved
        if target is None or options.has("-n", "--no-clobber"):
            continue
        if not moved and not is_into:
            # Its source is not known, or is made earlier in the same line.
            files.append(os.path.realpath(target))
        elif source and word:
            new = os.path.join(target, os.path.basename(word.rstrip("/"))) if is_into else target
            files += [os.path.realpath(new + file.removeprefix(_located(source))) for file in moved or [""]]
    return [Edit(file, is_whole=True) for file in files]


def _paths(command: Command, options: Options) -> list[str]:
    return [path for path in map(command.path_of, options.operands) if path]


def _located(path: str) -> str:
    """The path with only its folder resolved, since a link is removed or replaced itself, and not its target."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _files_at(path: str) -> Iterator[str]:
    if os.path.islink(path):
        return iter(())
    return islice(_walk(path), _MOST_FILES) if os.path.isdir(path) else filter(os.path.exists, [path])


def _walk(top: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in (".git", "node_modules")]
        yield from (os.path.join(folder, name) for name in names if not os.path.islink(os.path.join(folder, name)))
