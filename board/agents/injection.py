"""What a hook tells a session: a welcome, and as much of a briefing or of its news as fits into one reply."""

from collections.abc import Sequence

from board.actions.identity import Caller
from board.actions.page import SHOWN_BODY, Page
from board.actions.team.briefing import Briefing
from board.agents.framing import clipped, defused, framed, size
from board.document.model import Post
from board.views.briefing import BRIEFING_ROOM, briefing_within, holding
from board.views.posts import page_text
from board.wording import as_option, quoted

_SHORT_BODY = 100
# What a briefing says of the board as a whole goes into every session's first request, whose growth has a limit.
_SHARED_ROOM = 600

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


def fitted_news(*, lead: str, notices: str, page: Page, reader: str, room: int) -> tuple[str, Sequence[Post]]:
    """Text of at most `room` bytes: our own `lead`, then a frame around the notices and as many posts as fit.

    Also returns those posts.
    """
    notices = _cut_down(notices, room // 2)
    tries = [(count, SHOWN_BODY) for count in range(len(page.posts), 0, -1)]
    # A post that is too large even alone is cut shorter, or it would hold up all that follow.
    tries += [(1, _SHORT_BODY), (0, _SHORT_BODY)]
    for count, width in tries:
        shown = Page(page.posts[:count], omitted=page.omitted + len(page.posts[count:]))
        posts = page_text(shown, width, f"board inbox{as_option(reader)}", reader)
        inside = f"{notices}\nFor you:\n{posts}" if notices and posts else notices or posts
        text = "\n".join(filter(None, (lead, framed(inside) if inside else "")))
        if size(text) <= room:
            break
    return text, shown.posts


def fitted_briefing(*, lead: str, notices: str, briefing: Briefing) -> tuple[str, Sequence[Post]]:
    """The `lead`, then a frame around the notices and as much of the briefing as fits. Also returns the posts shown.

    The lead, the notices and the frame count towards the briefing's size.
    """
    notices = _cut_down(notices, BRIEFING_ROOM // 3)

    def whole(inside: str) -> str:
        return f"{lead}\n" + framed(f"{notices}\n{inside}" if notices else inside)

    def measure(inside: str) -> int:
        # No host's room is less than three bytes for each character of a briefing.
        text = whole(inside)
        return max(len(text), size(text) // 3 + 1)

    text, shown = briefing_within(briefing, BRIEFING_ROOM, measure("") + _SHARED_ROOM, measure)
    return whole(text), shown.posts


def welcome(caller: Caller, briefing: Briefing, shell_knows_name: bool) -> str:
    """The words that open a briefing: the agent's name, and how the board affects its work."""
    identity = _SHELL_KNOWS_NAME if shell_knows_name else _SHELL_LACKS_NAME.format(name=quoted(briefing.name))
    if caller.parent_names:
        held = defused(holding(briefing.own.claims))
        return _FOR_SUBAGENT.format(name=briefing.name, parent=caller.parent_names[0], identity=identity, holding=held)
    return _FOR_SESSION.format(name=briefing.name, identity=identity)


def welcome_without_guard(briefing: Briefing, why: str) -> str:
    identity = _SHELL_LACKS_NAME.format(name=quoted(briefing.name))
    return _WITHOUT_GUARD.format(name=briefing.name, why=why, identity=identity)


def _cut_down(text: str, room: int) -> str:
    """The text, shortened until it fits into `room` bytes with its frame."""
    while size(framed(text)) > room:
        text = clipped(text, size(text) * 9 // 10)
    return text
