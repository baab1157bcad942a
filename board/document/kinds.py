"""The headings of a board, and the table of the kinds of post. Every other list of kinds is derived from it."""

from enum import Enum
from typing import NamedTuple

# The names of the sections.
STATUS = "Status Updates"
DECISIONS = "Decision Log"
QUESTIONS = "Questions"
BLOCKERS = "Blockers"
CLAIMS = "Claims"
# This section appears with the first task. Only this exact heading counts, since people use the word for their own.
TASKS = "Tasks"
# This section appears with the first adopted post.
HISTORY = "History"
USUAL_SECTIONS = (STATUS, DECISIONS, QUESTIONS, BLOCKERS, CLAIMS)
# The sections that hold posts, in the order in which they stand.
SECTIONS = (*USUAL_SECTIONS, TASKS, HISTORY)
SUMMARY = "Open Now"


class Opens(Enum):
    """Why a post stays open."""

    # Its addressees owe a response.
    ASKING = "asking"
    # Its author cannot go on.
    BLOCKING = "blocking"
    # It waits for someone to take it.
    WORK = "work"


class Heard(Enum):
    """Who gets a post, besides its addressees, those whom it mentions and those in its thread."""

    BY_NOBODY_AT_ALL = "nobody, not even those"
    BY_NOBODY_ELSE = "nobody else"
    BY_ALL = "all"
    BY_ALL_IF_UNADDRESSED = "all, unless it has addressees"


class Kind(NamedTuple):
    """A kind of post: how it is written, where it stands and what it does."""

    name: str
    # The section that it goes in. None for a kind that stands in the section of the post that it names.
    section: str | None
    # The words that open its body in the file.
    marker: str = ""
    # The command that makes one. `post` and `send` take the kind's name as their first argument.
    command: str = "post"
    # What people may write for the marker, in lower case and without the colon.
    handwritten: tuple[str, ...] = ()
    opens: Opens | None = None
    # The kinds that close it by naming it, the usual one first. A resolution or retraction closes any.
    closed_by: tuple[str, ...] = ()
    # How the report says that a post of this kind closed another.
    outcome: str = "resolved"
    heard: Heard = Heard.BY_NOBODY_ELSE
    # Stands before it in Open Now.
    icon: str = "📍"
    # Its colour on a terminal.
    colour: str = "dim"
    # Whether its marker is always followed by paths.
    has_paths: bool = False
    # Whether it changes who holds its paths.
    moves_paths: bool = False
    # Whether it begins a run of typed messages, unless it joins one.
    begins_trace: bool = False
    # False for kinds that let go or clean up, which must work however busy an agent has been.
    is_rate_limited: bool = True
    # The first format of the file that has it.
    format: int = 1


_TABLE = (
    Kind("status", STATUS),
    Kind("decision", DECISIONS, "Decision:", handwritten=("decision",), heard=Heard.BY_ALL, colour="magenta"),
    Kind(
        "question",
        QUESTIONS,
        "Q:",
        handwritten=("q", "question"),
        opens=Opens.ASKING,
        closed_by=("answer",),
        heard=Heard.BY_ALL_IF_UNADDRESSED,
        icon="❓",
        colour="yellow",
    ),
    Kind(
        "blocker",
        BLOCKERS,
        "🚫 Blocked:",
        handwritten=("blocked", "blocker"),
        opens=Opens.BLOCKING,
        heard=Heard.BY_ALL,
        icon="🚫",
        colour="red",
    ),
    Kind(
        "claim",
        CLAIMS,
        "📌 CLAIM:",
        handwritten=("claim",),
        icon="📌",
        colour="blue",
        has_paths=True,
        moves_paths=True,
    ),
    Kind(
        "answer",
        QUESTIONS,
        "A:",
        command="reply ID TEXT",
        handwritten=("a", "answer"),
        outcome="answered",
        colour="green",
    ),
    Kind("note", None, command="reply ID TEXT"),
    Kind("resolution", None, "✅ Resolved:", command="resolve ID", handwritten=("resolved",), colour="green"),
    Kind(
        "release",
        CLAIMS,
        "🔓 RELEASE:",
        command="release",
        handwritten=("release", "released"),
        colour="blue",
        has_paths=True,
        moves_paths=True,
        is_rate_limited=False,
    ),
    Kind("renewal", CLAIMS, "🔄 RENEW:", command="heartbeat", colour="blue", has_paths=True, is_rate_limited=False),
    Kind("join", STATUS, "👋 Joined:", command="join"),
    Kind("leave", STATUS, "👋 Left:", command="leave", heard=Heard.BY_ALL, is_rate_limited=False),
    Kind(
        "request",
        QUESTIONS,
        "📨 Request:",
        command="send",
        opens=Opens.ASKING,
        closed_by=("result", "error"),
        outcome="retried",
        heard=Heard.BY_ALL_IF_UNADDRESSED,
        icon="📨",
        colour="yellow",
        begins_trace=True,
    ),
    Kind("result", QUESTIONS, "📬 Result:", command="send", outcome="done", colour="green"),
    Kind(
        "error",
        BLOCKERS,
        "🚫 Error:",
        command="send",
        opens=Opens.BLOCKING,
        closed_by=("request",),
        outcome="failed",
        icon="🚫",
        colour="red",
        begins_trace=True,
    ),
    Kind("handoff", CLAIMS, "🤝 Handoff:", command="send", colour="blue", moves_paths=True, begins_trace=True),
    Kind(
        "task",
        TASKS,
        "📋 Task:",
        command="task add TEXT",
        handwritten=("task",),
        opens=Opens.WORK,
        closed_by=("result", "skip"),
        # No inbox needs it: a task is offered once it is ready, and every list of tasks says who has it.
        heard=Heard.BY_NOBODY_AT_ALL,
        icon="📋",
        colour="cyan",
        is_rate_limited=False,
    ),
    Kind(
        "taking",
        None,
        "▶️ Taken",
        command="task take ID",
        heard=Heard.BY_NOBODY_AT_ALL,
        colour="cyan",
        moves_paths=True,
        is_rate_limited=False,
    ),
    Kind(
        "job",
        TASKS,
        "🗂️ Planned",
        command="task add --plan FILE",
        heard=Heard.BY_NOBODY_AT_ALL,
        colour="cyan",
        is_rate_limited=False,
        format=2,
    ),
    Kind("amendment", None, "✏️ Amended", command="task edit ID", colour="cyan", is_rate_limited=False, format=2),
    Kind("redo", None, "🔁 Redo:", command="task redo ID WHY", colour="yellow", is_rate_limited=False, format=2),
    Kind(
        "submission",
        None,
        "📤 Submitted",
        command="task done ID",
        heard=Heard.BY_NOBODY_AT_ALL,
        colour="cyan",
        is_rate_limited=False,
        format=2,
    ),
    Kind("rejection", None, "⛔ Not done:", command="task done ID", colour="red", is_rate_limited=False, format=2),
    Kind("skip", None, "⏭️ Skipped", command="task cancel ID --skip", is_rate_limited=False, format=2),
    Kind("failure", None, "❌ Failed:", command="task fail ID TEXT", colour="red", is_rate_limited=False),
    Kind("drop", None, "⏸️ Gave back:", command="task drop ID", is_rate_limited=False),
    Kind("retraction", None, "↩️ Retracted:", command="retract ID", outcome="retracted", is_rate_limited=False),
    Kind("redaction", None, "✂️ Redacted:", command="redact ID -m WHY", is_rate_limited=False),
    Kind("history", HISTORY, command="adopt FILE", heard=Heard.BY_NOBODY_AT_ALL),
)


KINDS = {kind.name: kind for kind in _TABLE}
_UNKNOWN = Kind("unknown", None)

# Columns of the table by the kinds' names, for the loops that run over every post.
HOME = {kind.name: kind.section for kind in _TABLE if kind.section}
ASKING = frozenset(kind.name for kind in _TABLE if kind.opens is Opens.ASKING)
BLOCKING = frozenset(kind.name for kind in _TABLE if kind.opens is Opens.BLOCKING)
OPENING = frozenset(kind.name for kind in _TABLE if kind.opens)
WITH_PATHS = frozenset(kind.name for kind in _TABLE if kind.has_paths)
MOVING_PATHS = frozenset(kind.name for kind in _TABLE if kind.moves_paths)
# The kinds that, when handwritten, act on a post that stands above them.
CLOSING = frozenset(("answer", "resolution", "release"))


def kind_named(name: str) -> Kind:
    """The kind of this name. An unknown one, as from a later release, does nothing, and its posts are kept."""
    return KINDS.get(name, _UNKNOWN)


def kinds_made_by(command: str) -> list[str]:
    """The names of the kinds that `post`, or `send`, takes."""
    return [kind.name for kind in _TABLE if kind.command == command]
