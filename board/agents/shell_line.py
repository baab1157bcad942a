"""Finding the calls of `board` in a shell's command line, to add the session's id and to judge what may run unasked.

Only plain lines are read: words, quotes, and commands joined by `&&`, `||`, `|`, `;` or a line break. Reading stops at
anything else, such as a substitution or a here-document, so that nothing inside a text is ever taken for a command.
"""

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from board.hosts.allowed import COMMANDS, OPTIONS_THAT_ASK
from board.hosts.host import SESSION_VARIABLE
from board.hosts.shell_words import NEEDS_CONSENT

_PLAIN = r"""[^\s'"\\;&|<>()`$#]"""
_QUOTED = r"""'[^']*'|"(?:[^"\\`$]|\\.|\$(?![({]))*"|\\."""
_TOKEN = re.compile(
    rf"(?P<blank>(?:[ \t]|\\\n)+)"
    rf"|(?P<redirect>\d?>>?&?|<(?![<(]))"
    rf"|(?P<separator>&&|\|\||[;|&\n])"
    rf"|(?P<word>(?!#)(?:{_PLAIN}|{_QUOTED}|#|\$(?![({{']))+)",
    re.DOTALL,
)
_ASSIGNMENT = r"\w+="
_DECLARING = ("export", "declare", "typeset")
# What may stand before the program that really runs.
_RUNNERS = ("uv", "run", "env", "time", "command", "exec", "then", "do", "else", "if", "while", "until", "!", "{")
# These may have options or a number before that program.
_WRAPPERS = ("timeout", "nice", "nohup", "stdbuf")
# In a part that was not read: `board` where a command could begin.
_POSSIBLE_CALL = r"(?:^|[\n;&|(`])\s*board\s+[a-z]"
# Outside single quotes, the shell would put something else in place of these.
_EXPANDED = r"""[$*?\[{~]"""
# A here-document that the shell passes on as it stands, and a comment.
_TEXT_AS_IT_STANDS = re.compile(
    r"""<<-?[ \t]*(?P<quote>['"])(?P<end>\w+)(?P=quote)[ \t]*\n(?:.*\n)*?\t*(?P=end)(?=\n|\Z)"""
    r"""|<<-?[ \t]*(?P<bare>\w+)[ \t]*\n(?:[^$`\\\n]*\n)*?\t*(?P=bare)(?=\n|\Z)"""
    r"""|#.*"""
)
_WHY_IT_ASKS = "# The shell adds to what follows, so board's own rules do not allow it."


class _Word(NamedTuple):
    text: str
    end: int


class _Line(NamedTuple):
    commands: list[list[_Word]]
    has_redirect: bool
    # The end of the line, from where reading stopped.
    rest: str


def with_session(command_line: str, session: str) -> str:
    """The line with the session's id added to each call of `board`. Unchanged if it has none.

    The option stands after the command's name, because a host's permissions match on how a command begins.
    """
    option, export = f" --session {shlex.quote(session)}", f"export {SESSION_VARIABLE}={shlex.quote(session)}; "
    if option in command_line or command_line.startswith(export):
        return command_line
    line = _read_line(command_line)
    if re.search(_POSSIBLE_CALL, line.rest):
        return export + command_line
    for words in reversed(line.commands):
        call = _call_of_board(words)
        if len(call) > 1:
            _, name = call[:2]
            # An option before the command's name may take a value, so ours goes first.
            end = call[0].end if name.text.startswith("-") else name.end
            command_line = command_line[:end] + option + command_line[end:]
    return command_line


def with_session_for_powershell(command_line: str, session: str) -> str:
    """Like `with_session`, for a line of PowerShell.

    Its quotes are not read, so only a call that begins the line, and is the only one, gets the option. Otherwise a
    variable is set in front.
    """
    literal = "'" + session.replace("'", "''") + "'"
    option, export = f" --session {literal}", f"$env:{SESSION_VARIABLE} = {literal}; "
    calls = re.findall(_POSSIBLE_CALL, command_line)
    if not calls or option in command_line or command_line.startswith(export):
        return command_line
    start = re.match(r"\s*board +[a-z-]+", command_line)
    if start and len(calls) == 1:
        return start[0] + option + command_line[start.end() :]
    return export + command_line


def is_only_coordination(command_line: str) -> bool:
    """Whether the whole line is everyday commands of `board`, and could do nothing else."""
    line = _read_line(command_line)
    if line.rest or line.has_redirect or not line.commands:
        return False
    for words in line.commands:
        texts = [word.text for word in words]
        if texts[0] != "board" or len(texts) < 2 or texts[1] not in COMMANDS:
            return False
        if any(_could_expand(text) or _unquoted(text).startswith(OPTIONS_THAT_ASK) for text in texts):
            return False
    return True


def hides_input(command_line: str) -> bool:
    """Whether a call of `board` may be given something that the line does not show.

    That is a variable, a command's output, standard input other than a here-document, or a disguised option that asks.
    """
    has_set_variable = False
    while command_line:
        line = _read_line(command_line)
        text = _TEXT_AS_IT_STANDS.match(line.rest)
        read = command_line.removesuffix(line.rest)
        for words in line.commands:
            call = _call_of_board(words)
            is_last = bool(line.rest) and words is line.commands[-1] and not re.search(r"[;&|\n]\s*\Z", read)
            if call and (has_set_variable or (is_last and not text)):
                return True
            # The variable may be BOARD_FILE. Not every host takes this for a command that needs permission.
            has_set_variable |= words[0].text in _DECLARING or all(re.match(_ASSIGNMENT, word.text) for word in words)
            # A number just before `<<` would send the text somewhere else.
            has_own_text = is_last and line.rest.startswith("<<") and not read[-1].isdigit()
            for word in call[1:]:
                if _hides_something(word.text) or (_unquoted(word.text) == "-" and not has_own_text):
                    return True
        if not text:
            return _may_have_call(line.rest, COMMANDS)
        command_line = line.rest[text.end() :]
    return False


def past_allow_rules(command_line: str, is_posix: bool) -> str:
    """The line with a harmless command in front that none of our rules allows, so that the user's own decide."""
    first = f"board --version >{'/dev/null' if is_posix else '$null'} {_WHY_IT_ASKS}\n"
    return first + command_line.removeprefix(first)


def hides_need_for_consent(command_line: str) -> bool:
    """Whether the line has a call that needs consent, other than as the start of a command in a line of plain words."""
    line = _read_line(command_line)
    texts = [word.text for words in line.commands for word in words]
    is_plain = not (line.rest or line.has_redirect) and not any(
        _could_expand(text) or "\\" in re.sub(r"'[^']*'", "", text) for text in texts
    )
    is_plain = is_plain and not any(re.match(_ASSIGNMENT, words[0].text) for words in line.commands)
    for words in line.commands:
        arguments = [_unquoted(word.text) for word in _call_of_board(words)[1:]]
        start = 0
        while start < len(arguments) and arguments[start].startswith("-") and arguments[start] not in NEEDS_CONSENT:
            start += 2 if arguments[start] in ("--as", "--board", "--session") else 1
        needs_consent = start < len(arguments) and arguments[start] in NEEDS_CONSENT
        if needs_consent and not (is_plain and [word.text for word in words[:2]] == ["board", arguments[start]]):
            return True
    text = _TEXT_AS_IT_STANDS.match(line.rest)
    return _may_have_call(line.rest[text.end() :] if text else line.rest, NEEDS_CONSENT)


def _read_line(command_line: str) -> _Line:
    commands: list[list[_Word]] = [[]]
    has_redirect = False
    position = 0
    while token := _TOKEN.match(command_line, position):
        position = token.end()
        if token["word"]:
            commands[-1].append(_Word(token["word"], position))
        elif token["separator"]:
            commands.append([])
        elif token["redirect"]:
            has_redirect = True
    return _Line([words for words in commands if words], has_redirect, command_line[position:])


def _call_of_board(words: list[_Word]) -> list[_Word]:
    """The words from `board` on, or none if the command runs something else."""
    is_wrapped = False
    for number, word in enumerate(words):
        if os.path.basename(_unquoted(word.text)) == "board":
            return words[number:]
        is_wrapped = word.text in _WRAPPERS or (is_wrapped and word.text[0] in "-0123456789")
        if not is_wrapped and word.text not in _RUNNERS and not re.match(_ASSIGNMENT, word.text):
            break
    return []


def _may_have_call(unread: str, commands: Sequence[str]) -> bool:
    """Whether a part that was not read has one of these commands of `board` where a command could begin."""
    before = "|".join((*map(re.escape, (*_RUNNERS, *_WRAPPERS)), r"[-\d]\S*"))
    call = rf"""(?:^|[\n;&|()`])[ \t]*(?:(?:{before})[ \t]+)*['"]?board['"]?[\s\\]+['"]?(?:{"|".join(commands)})\b"""
    return re.search(call, unread) is not None


def _unquoted(word: str) -> str:
    """The word as its program gets it, if the shell expands nothing in it."""

    def inside(quoted: re.Match[str]) -> str:
        text = quoted[0]
        return text[1:-1] if text[0] == "'" else text.replace("\\\n", "").replace("\\", "").strip('"')

    return re.sub(_QUOTED, inside, word, flags=re.DOTALL)


def _hides_something(word: str) -> bool:
    """Whether the word has a variable, or could become an option that asks without looking like one."""
    given = _unquoted(word)
    if given.startswith(OPTIONS_THAT_ASK):
        return not word.startswith(OPTIONS_THAT_ASK)
    # A wildcard further on, as in `src/*.py`, gives only paths.
    return "$" in _unprotected(word) or (_could_expand(word) and given.startswith(tuple("-{*?[")))


def _could_expand(word: str) -> bool:
    return re.search(_EXPANDED, _unprotected(word)) is not None


def _unprotected(word: str) -> str:
    """The characters of a word that its quotes leave to the shell."""

    def keep_dollars(quoted: re.Match[str]) -> str:
        return "$" if quoted[0].startswith('"') and "$" in re.sub(r"\\.", "", quoted[0]) else ""

    return re.sub(_QUOTED, keep_dollars, word, flags=re.DOTALL)
