"""Reading a shell's command line with tree-sitter: the programs that it runs, their options, and its redirects."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# None stands for a word that only the running shell knows, such as `$file`.
Word = str | None

_LONGEST_LINE = 1_000_000
_DEEPEST = 100
_MOST_MATCHES = 2000
_NOT_RUN = ("heredoc_body", "function_definition", "comment")
_OWN_PROCESS = ("subshell", "pipeline", "command_substitution", "process_substitution")
_REPLACING, _APPENDING = (">", ">|", "&>"), (">>", "&>>")
_RUNNERS = ("sudo", "env", "command", "builtin", "exec", "time", "nohup", "nice")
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
        if len(line) <= _LONGEST_LINE:
            root = _parser().parse(line.encode(errors="replace")).root_node
            if not root.has_error:
                self._visit(root, depth)

    def _visit(self, node: Node, depth: int) -> None:
        if node.type in _NOT_RUN or depth > _DEEPEST:
            return
        folder_before = self._folder
        for child in node.named_children:
            self._visit(child, depth + 1)
        if node.type == "command":
            parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
            is_redirected_git = any(_text(child).startswith("GIT_DIR=") for child in node.named_children)
            if not is_redirected_git:
                self._run([word for part in parts for word in self._words(part)], depth)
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
        while words and (words[0] in _RUNNERS or re.match(r"\w+=", words[0] or "")):
            words = words[1:]
        if not words or words[0] is None:
            return
        command = Command(os.path.basename(words[0]), words[1:], self._folder, self._has_claimed)
        first = next(iter(command.arguments), None)
        if command.program in ("cd", "pushd", "popd"):
            operands = [word for word in command.arguments if word not in ("--", "-P", "-L")]
            self._folder = command.path_of(operands[0]) if operands and operands[0] != "-" else None
        elif command.program in _SHELLS:
            self._run_shell(command, depth)
        elif command.program in ("eval", "source", "."):
            self._folder = None
        elif command.program == "board" and first in _GETTING_FILES:
            self._has_claimed = True
        else:
            self.commands.append(command)

    def _run_shell(self, shell: Command, depth: int) -> None:
        for option, script in zip(shell.arguments, shell.arguments[1:], strict=False):
            if script and re.fullmatch(r"-[a-z]*c[a-z]*", option or ""):
                self.read(script, depth + 1)
                self._folder = shell.folder
                return

    def _words(self, node: Node) -> list[Word]:
        """What a node expands to: one word, or several if it is a glob."""
        texts, patterns = [], []
        for part in node.children if node.type in ("concatenation", "command_name") else [node]:
            text = _literal(part)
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


def _literal(node: Node) -> str | None:
    """A node's text without its quoting. None if only the running shell knows it."""
    text = _text(node)
    if node.type in ("word", "number"):
        return re.sub(r"\\(.)", r"\1", text)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "string" and all(child.type == "string_content" for child in node.named_children):
        return re.sub(r'\\(["\\$`])', r"\1", text[1:-1])
    return None


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


class Options:
    """A command's arguments as options and operands. `valued` names those that take a value, as in `"-e --file"`."""

    def __init__(self, arguments: Sequence[Word], valued: str = "") -> None:
        self._given: dict[str, Word] = {}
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
                self.operands.append(word)
            elif word.startswith("--"):
                name, _, value = word.partition("=")
                self._note(name, value)
            else:
                self._note_letters(word[1:])

    def has(self, *names: str) -> bool:
        return any(name in self._given for name in names)

    def value(self, *names: str) -> Word:
        return next((self._given[name] for name in names if name in self._given), None)

    def _note_letters(self, letters: str) -> None:
        for number, letter in enumerate(letters):
            self._note(f"-{letter}", letters[number + 1 :])
            if f"-{letter}" in self._valued:
                return

    def _note(self, name: str, attached: str) -> None:
        self._given[name] = (attached or next(self._rest, None)) if name in self._valued else attached
