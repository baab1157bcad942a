"""Reading a shell's command line with tree-sitter: the programs that it runs, their options, and its redirects."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from board.git.folders import git_folders, repository_around

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# None stands for a word that only the running shell knows, such as `$file`.
Word = str | None

_LONGEST_LINE = 1_000_000
# Of shells within shells.
_DEEPEST = 20
_MOST_MATCHES = 2000
_NOT_RUN = ("heredoc_body", "function_definition", "comment")
_OWN_PROCESS = ("subshell", "pipeline", "command_substitution", "process_substitution")
_REPLACING, _APPENDING = (">", ">|", "&>"), (">>", "&>>")
# Programs that only run the command after them: their options that take a value, and how many operands come first.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "nohup", "setsid", "chronic", "unbuffer", "busybox", "noglob"), ("", 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "pnpm exec"), ("", 0)),
    **dict.fromkeys(("timeout", "gtimeout"), ("-k -s --kill-after --signal", 1)),
    "sudo": ("-u -g -p -C -D -T -r -t --user --group --prompt --chdir", 0),
    "doas": ("-u", 0),
    "env": ("-u -C --unset --chdir", 0),
    "exec": ("-a", 0),
    "time": ("-f -o --format --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "stdbuf": ("-i -o -e --input --output --error", 0),
    "caffeinate": ("-t -w", 0),
    "strace": ("-e -o -s", 0),
    "chrt": ("", 1),
    "taskset": ("", 1),
    "flock": ("-w -E --timeout --wait --conflict-exit-code", 1),
    "direnv exec": ("", 1),
    "uv run": ("-p --python --with --project --directory --package --extra --group --env-file", 0),
    "conda run": ("-n -p --name --prefix --cwd", 0),
}
# With one of these, a wrapper only looks the command up.
_LOOKING_UP = {"command": ("-v", "-V"), "sudo": ("-l", "--list")}
_FOLDER_OPTIONS = {
    "env": ("-C", "--chdir"),
    "sudo": ("-D", "--chdir"),
    "uv run": ("--directory",),
    "conda run": ("--cwd",),
}
_OTHER_REPOSITORY = ("GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=")
_SHELLS = ("sh", "bash", "zsh", "dash")
# After one of these `board` commands, the files may be the agent's own.
_GETTING_FILES = ("claim", "task", "takeover", "wait", "check")


class Command(NamedTuple):
    """One program that a line runs. `folder` is None after a `cd` that could not be followed."""

    program: str
    arguments: Sequence[Word]
    folder: str | None
    # Whether an earlier command of the line may have made the files the agent's own.
    follows_claim: bool = False
    # For a command of git, what `git -c` sets for it.
    settings: Sequence[str] = ()

    def path_of(self, word: Word) -> str | None:
        if not word or "\0" in word or (self.folder is None and not os.path.isabs(word)):
            return None
        return os.path.normpath(os.path.join(self.folder or "", word))


def commands_in(line: str, folder: str) -> list[Command]:
    """A line's commands in order, or none if it does not parse. A redirect comes as the `tee` that does the same."""
    reader = _Reader(folder)
    reader.read(line, depth=0)
    return reader.commands


@cache
def _parser() -> Parser:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


class _Reader:
    """Walks a line's syntax tree, collecting its commands and following its changes of folder."""

    def __init__(self, folder: str) -> None:
        self.commands: list[Command] = []
        self._folder: str | None = folder
        self._has_claimed = False

    def read(self, line: str, depth: int) -> None:
        if len(line) <= _LONGEST_LINE and depth <= _DEEPEST:
            root = _parser().parse(line.encode(errors="replace")).root_node
            if not root.has_error:
                self._walk(root, depth)

    def _walk(self, root: Node, depth: int) -> None:
        # Not by recursion: a chain of `&&` is as deep as it is long.
        stack = [(root, self._folder, iter(root.named_children))]
        while stack:
            node, folder_before, children = stack[-1]
            child = next(children, None)
            if child is None:
                stack.pop()
                self._finish(node, folder_before, depth)
            elif child.type not in _NOT_RUN:
                stack.append((child, self._folder, iter(child.named_children)))

    def _finish(self, node: Node, folder_before: str | None, depth: int) -> None:
        """Take in a node whose children have been walked."""
        if node.type == "command":
            parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
            words = [word for part in parts for word in self._words(part)]
            if not any(_text(child).startswith(_OTHER_REPOSITORY) for child in node.named_children):
                self._run(words, depth)
            elif (command := _unwrapped(words, self._folder)) and command.program == "git":
                self.commands.append(command._replace(arguments=["--git-dir", None, *command.arguments]))
        elif node.type == "file_redirect":
            self._redirect(node)
        elif node.type in _OWN_PROCESS:
            self._folder = folder_before
        elif node.type in ("if_statement", "case_statement", "for_statement") and self._folder != folder_before:
            self._folder = None

    def _redirect(self, node: Node) -> None:
        operators = {child.type for child in node.children}
        target = node.child_by_field_name("destination")
        if target and operators.intersection((*_REPLACING, *_APPENDING)):
            options = ["-a"] if operators.intersection(_APPENDING) else []
            self.commands.append(
                Command("tee", [*options, "--", *self._words(target)], self._folder, self._has_claimed)
            )

    def _run(self, words: list[Word], depth: int) -> None:
        command = _unwrapped(words, self._folder)
        if command is None:
            return
        command = command._replace(follows_claim=self._has_claimed)
        first = next(iter(command.arguments), None)
        if command.program in ("cd", "pushd", "popd"):
            operands = [word for word in command.arguments if word not in ("--", "-P", "-L")]
            self._folder = command.path_of(operands[0]) if operands and operands[0] != "-" else None
        elif command.program in _SHELLS:
            self._run_shell(command, depth)
        elif command.program == "eval" and None not in command.arguments:
            self.read(" ".join(filter(None, command.arguments)), depth + 1)
        elif command.program in ("eval", "source", "."):
            self._folder = None
        elif command.program == "board" and first in _GETTING_FILES:
            self._has_claimed = True
        else:
            self.commands.append(command)

    def _run_shell(self, shell: Command, depth: int) -> None:
        for option, script in zip(shell.arguments, shell.arguments[1:], strict=False):
            if script and re.fullmatch(r"-[a-z]*c[a-z]*", option or ""):
                outside, self._folder = self._folder, shell.folder
                self.read(script, depth + 1)
                self._folder = outside
                return

    def _words(self, node: Node) -> list[Word]:
        """What a node expands to: one word, or several if it is a glob."""
        texts, patterns = [], []
        for part in node.children if node.type in ("concatenation", "command_name") else [node]:
            text = _literal(part, self._folder)
            if text is None:
                return [None]
            is_quoted = part.type != "word" or "\\" in _text(part)
            texts.append(text)
            patterns.append(glob.escape(text) if is_quoted else text)
        text, pattern = "".join(texts), "".join(patterns)
        if _text(node).startswith("~"):
            text, pattern = os.path.expanduser(text), os.path.expanduser(pattern)
        if pattern == glob.escape(text) or self._folder is None:
            return [text]
        return [*sorted(islice(glob.iglob(pattern, root_dir=self._folder), _MOST_MATCHES))] or [text]


def _unwrapped(words: Sequence[Word], folder: str | None) -> Command | None:
    """The command that these words run, without the programs that only wrap it. None if there is none, or unclear."""
    while words and (first := words[0]):
        command = Command(os.path.basename(first), words[1:], folder)
        wrapper = " ".join([command.program, *(word or "" for word in words[1:2])])
        wrapper = wrapper if wrapper in _WRAPPERS else command.program
        if re.match(r"\w+=", first):
            words = words[1:]
            continue
        if wrapper not in _WRAPPERS:
            return command
        valued, own_operands = _WRAPPERS[wrapper]
        options = Options(words[len(wrapper.split()) :], valued, ends_at_operand=True)
        if options.has("--help", "--version", *_LOOKING_UP.get(wrapper, ())):
            return None
        if options.has(*_FOLDER_OPTIONS.get(wrapper, ())):
            folder = command.path_of(options.value(*_FOLDER_OPTIONS[wrapper]))
        words = options.operands[own_operands:]
        if wrapper == "flock" and words and words[0] in ("-c", "--command"):
            words = ["sh", "-c", *words[1:]]
    return None


def _literal(node: Node, folder: str | None) -> str | None:
    """A node's text without its quoting. None if only the running shell knows it."""
    text = _text(node)
    if node.type in ("word", "number"):
        return re.sub(r"\\(.)", r"\1", text)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type != "string":
        return _folder_named(text, folder)
    inside = text[1:-1]
    expansions = [_text(child).lstrip() for child in node.named_children if child.type != "string_content"]
    start: str | None = ""
    if expansions:
        is_at_start = len(expansions) == 1 and inside.startswith(expansions[0])
        start, inside = _folder_named(expansions[0], folder) if is_at_start else None, inside[len(expansions[0]) :]
    return None if start is None else start + re.sub(r'\\(["\\$`])', r"\1", inside)


def _folder_named(expansion: str, folder: str | None) -> str | None:
    """What one of the usual ways to name a folder expands to: this one, home, or the repository's root or git's."""
    if expansion in ("$HOME", "${HOME}"):
        return os.path.expanduser("~")
    if expansion in ("$PWD", "${PWD}", "$(pwd)", "`pwd`"):
        return folder
    asked = re.fullmatch(r"(?:\$\(|`)\s*git rev-parse (--[a-z-]+)(?: 2> ?/dev/null)?\s*[)`]", expansion)
    root = repository_around(folder) if asked and folder else None
    if not (asked and root):
        return None
    own, common = git_folders(root) or (None, None)
    return {"--show-toplevel": root, "--git-dir": own, "--git-common-dir": common}.get(asked[1])


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


class Options:
    """A command's arguments as options and operands. `valued` names those that take a value, as in `"-e --file"`.

    With `ends_at_operand`, all that follows the first operand is an operand too.
    """

    def __init__(self, arguments: Sequence[Word], valued: str = "", ends_at_operand: bool = False) -> None:
        # Each option with its value, in order.
        self.given: list[tuple[str, Word]] = []
        self._valued = valued.split()
        self._rest = iter(arguments)
        self.operands: list[Word] = []
        # Those of the operands that follow `--`. None if there is no `--`.
        self.after_dashes: list[Word] | None = None
        for word in self._rest:
            if word == "--":
                self.after_dashes = list(self._rest)
                self.operands += self.after_dashes
            elif word is None or word == "-" or not word.startswith("-"):
                self.operands += [word, *self._rest] if ends_at_operand else [word]
            elif word.startswith("--"):
                name, _, value = word.partition("=")
                self._note(name, value)
            else:
                self._note_letters(word[1:])

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))

    def value(self, *names: str) -> Word:
        return next(reversed(self.values(*names)), None)

    def values(self, *names: str) -> list[Word]:
        return [value for name, value in self.given if name in names]

    def _note_letters(self, letters: str) -> None:
        for number, letter in enumerate(letters):
            self._note(f"-{letter}", letters[number + 1 :])
            if f"-{letter}" in self._valued:
                return

    def _note(self, name: str, attached: str) -> None:
        self.given.append((name, (attached or next(self._rest, None)) if name in self._valued else attached))
