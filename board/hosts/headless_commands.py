"""The shell commands that an agent of `board run` may run, in terms that each host's rules can say."""

import os
import re
from collections.abc import Iterator, Sequence

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from board.hosts.allowed import COMMANDS, OPTIONS_THAT_ASK
from board.hosts.shell_words import NEEDS_CONSENT

EVERYDAY = tuple(f"board {command}" for command in COMMANDS)
# Agents cut long output short with the last two.
LOOKING = ("git status", "git diff", "git log", "git show", "head", "tail")
# Patterns, with `*` for any text, for what is refused although it may begin as an allowed command does.
REFUSED = (
    *(
        pattern.format(word)
        for word in NEEDS_CONSENT
        if word not in OPTIONS_THAT_ASK
        for pattern in ("board {}", "board {} *", "board -* {}", "board -* {} *")
    ),
    *(f"board *{option}*" for option in OPTIONS_THAT_ASK),
    # With this, git's commands for looking write a file.
    "git * --output*",
)

_SIMPLE = ("command", "declaration_command")
_JOINING = ("program", "list", "pipeline", "redirected_statement", "subshell")
_HARMLESS_REDIRECT = r"\d?>&\d|[\d&]?> ?/dev/null"
_PLAIN_ARGUMENTS = r"""( ([^'"\\$`<>()\n]|'[^']*'|"[^"\\$`]*")*)?"""


def parts_of(lines: Sequence[str]) -> list[str]:
    """Each simple command in these lines, as it is written there. Hosts judge a line by these, one at a time."""
    nodes = (node for line in lines for node in _nodes_under(_parsed(line)))
    parts = (_text(node) if node.type in _SIMPLE else _redirected_command(node) for node in nodes)
    return list(dict.fromkeys(filter(None, parts)))


def is_listed(line: str, commands: Sequence[str], folder: str) -> bool:
    """Whether a line that runs in `folder` has nothing but looking, and parts of the commands with plain arguments.

    This is for a host whose own rules cannot say that.
    """
    if line.strip() in map(str.strip, commands):
        return True
    parts, root = parts_of(commands), _parsed(line)
    nodes = [root]
    while nodes:
        node = nodes.pop()
        text = _text(node)
        if text in parts or (node.type == "file_redirect" and re.fullmatch(_HARMLESS_REDIRECT, text)):
            continue
        if _redirected_command(node) in parts:
            nodes.append(node.named_children[0])
        elif node.type in _JOINING:
            nodes += node.named_children
        elif node.type not in _SIMPLE or not (_begins_as(text, [*LOOKING, *parts]) or _stays_in(folder, text)):
            return False
    return not root.has_error


def _begins_as(command: str, starts: Sequence[str]) -> bool:
    unquoted = re.sub(r"""['"]""", "", command)
    if any(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), unquoted, re.DOTALL) for pattern in REFUSED):
        return False
    return any(re.fullmatch(re.escape(start) + _PLAIN_ARGUMENTS, command) for start in starts)


def _stays_in(folder: str, command: str) -> bool:
    """Whether it is a `cd` to where the line runs anyway, with which models like to begin."""
    return command in (f"cd {quote}{path}{quote}" for path in (folder, os.curdir) for quote in ("", "'", '"'))


def _parsed(line: str) -> Node:
    return Parser(Language(tree_sitter_bash.language())).parse(line.encode(errors="replace")).root_node


def _nodes_under(root: Node) -> Iterator[Node]:
    nodes = [root]
    while nodes:
        yield (node := nodes.pop())
        nodes += reversed(node.named_children)


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _redirected_command(node: Node) -> str:
    """The simple command with its redirects, if this is such a statement. The parser hangs them on a whole list."""
    if node.type != "redirected_statement":
        return ""
    last = node.named_children[0]
    while last.type in ("list", "pipeline"):
        last = last.named_children[-1]
    return (node.text or b"")[last.start_byte - node.start_byte :].decode() if last.type == "command" else ""
