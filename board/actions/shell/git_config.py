"""Keeping agents from the `board.*` keys of git's config, by which a clone's owner chooses what runs and what moves."""

import os
from collections.abc import Sequence

from board.actions.claims.guard import OWNERS_SETTINGS, is_git_config
from board.actions.context import Context
from board.actions.shell.commands import Command, Options, Word
from board.actions.shell.git_commands import git_options, is_in_other_repository
from board.document.text import gist

_VALUED = "-f -t --file --blob --type --default --comment --value --url"
_READING = ("get", "list", "-l", "--list", "--get", "--get-all", "--get-regexp", "--get-urlmatch", "-h", "--help")
_EDITING = ("edit", "-e", "--edit")
_UNSETTING = ("unset", "--unset", "--unset-all")
_ON_SECTIONS = ("remove-section", "rename-section", "--remove-section", "--rename-section")
_OUTSIDE_THE_CLONE = ("--global", "--system")
_SUBCOMMANDS = ("get", "list", "set", "unset", "edit", "remove-section", "rename-section")
_KNOWN = (*_VALUED.split(), *_READING, *_EDITING, *_UNSETTING, *_ON_SECTIONS, *_OUTSIDE_THE_CLONE)
# An included file can set any key.
_INCLUDING = ("include", "includeif")


def why_config_refused(context: Context, command: Command) -> str | None:
    """Why the command may not run, if it is a `git config` that may change one of those keys."""
    name, *arguments = git_options(command).operands or [None]
    if name != "config":
        return None
    options = _options(arguments)
    if options.has(*_READING):
        return None
    changed = {name.partition(".")[0].lower(): gist(name, 80) for name in _changed_names(options) if name}
    is_ours = _reaches_this_clone(context, command, options)
    # Any file may be one that the config includes.
    if "board" in changed and (is_ours or options.has("-f", "--file")):
        return f"It would change {changed['board']}. {OWNERS_SETTINGS}"
    if is_ours and not changed.keys().isdisjoint(_INCLUDING):
        return f"A file that git's config includes can override board.check. {OWNERS_SETTINGS}"
    if is_ours and options.has(*_EDITING):
        return f"An editor can change any key. Set others with `git config KEY VALUE`. {OWNERS_SETTINGS}"
    return None


def _options(arguments: Sequence[Word]) -> Options:
    """The options of `git config`, with a subcommand as one of them. All that follows the key is a value."""
    words = list(map(_spelled_out, arguments))
    subcommand = words.pop(0) if words and words[0] in _SUBCOMMANDS else None
    options = Options(words, _VALUED, ends_at_operand=True)
    if subcommand:
        options.given.append((subcommand, ""))
    return options


def _spelled_out(word: Word) -> Word:
    """The word, or the long option of which it is the start. Git takes any start that fits only one."""
    if not word or word == "--" or not word.startswith("--"):
        return word
    name, equals, value = word.partition("=")
    fitting = [option for option in _KNOWN if option.startswith(name)]
    return fitting[0] + equals + value if len(fitting) == 1 else word


def _changed_names(options: Options) -> list[Word]:
    """The key that is set or unset, or the sections that are removed or renamed."""
    if options.has(*_ON_SECTIONS):
        return options.operands
    return options.operands[:1] if len(options.operands) > 1 or options.has(*_UNSETTING) else []


def _reaches_this_clone(context: Context, command: Command, options: Options) -> bool:
    """Whether the command writes a file that git reads in this clone, or may do so."""
    if not options.has("-f", "--file"):
        return options.has(*_OUTSIDE_THE_CLONE) or not is_in_other_repository(command, context.place)
    for folder in git_options(command).values("-C"):
        command = command._replace(folder=command.path_of(folder))
    file = command.path_of(options.value("-f", "--file"))
    return file is None or is_git_config(context.place, os.path.realpath(file))
