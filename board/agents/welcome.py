"""What a session is told first, in our own words. Every agent pays for these, so they are few."""

from board.actions.team.briefing import Briefing
from board.agents.framing import defused
from board.core.identity import Caller
from board.display.briefing import holding
from board.wording import quoted

_FOR_SESSION = (
    "Other agents work in this project and share a board. Your name on it is {name}.\n"
    "{identity} An edit to another's file is refused, and posts for you appear here."
)
_FOR_SUBAGENT = (
    "Other agents work in this project and share a board. Your name on it is {name}.\n"
    "You are a subagent of {parent}, and may edit what it holds. {identity} {holding} "
    "An edit to another's file is refused. Your claims end when you do."
)
_WITHOUT_GUARD = (
    "Other agents work in this project and share a board. Your name on it is {name}.\n"
    "{why} Nothing stops an edit to another's file, so claim each file first. Posts for you appear only with a prompt, "
    "or by `board inbox`. Use board commands: its MCP tools cannot know your name.\n{identity}"
)
_SHELL_KNOWS_NAME = "Board commands and tools know it, with no --as."
_SHELL_LACKS_NAME = (
    "Your shell does not know that name, so every board command needs exactly: --as {name}\n"
    "A commit of files that you hold needs BOARD_AGENT={name} in its environment."
)


def welcome(caller: Caller, briefing: Briefing, shell_knows_name: bool) -> str:
    identity = _SHELL_KNOWS_NAME if shell_knows_name else _SHELL_LACKS_NAME.format(name=quoted(briefing.name))
    if caller.parent_names:
        held = defused(holding(briefing.own.claims))
        return _FOR_SUBAGENT.format(name=briefing.name, parent=caller.parent_names[0], identity=identity, holding=held)
    return _FOR_SESSION.format(name=briefing.name, identity=identity)


def welcome_without_guard(briefing: Briefing, why: str) -> str:
    identity = _SHELL_LACKS_NAME.format(name=quoted(briefing.name))
    return _WITHOUT_GUARD.format(name=briefing.name, why=why, identity=identity)
