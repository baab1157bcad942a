"""The report as one HTML page, with its posts' markdown and its graph of tasks.

Jinja2 escapes every value but a post's text, which `post_html` renders.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from board import __version__
from board.document.headline import headline
from board.document.kinds import KINDS, OPENING
from board.document.names import HUMAN, is_person, name_key
from board.document.text import gist, printable
from board.document.times import write_duration
from board.state.decisions import SUPERSEDED
from board.state.needs import is_for_people
from board.state.next_action import next_action
from board.state.plan import describe_each
from board.state.takings import CANCELLED, DONE
from board.state.task import Task
from board.store.templates import template, template_path
from board.views.markup import post_parser
from board.views.posts import command_for, who
from board.views.report.timeline import ZOOMS, axis_of, lanes
from board.views.tasks import remark_on
from board.wording import listed

if TYPE_CHECKING:
    from board.actions.team.report import Report
    from board.document.model import Post
    from board.state.timeline import Stretch

_SCRIPTS = ("entries.js", "filter.js", "timeline.js", "page.js")
_DETAILS = (
    "topic",
    "type",
    "code",
    "verdict",
    "due",
    "confidence",
    "needs",
    "based_on",
    "after",
    "priority",
    "branch",
    "commit",
)
# The style sheet has this many colours for agents.
_COLOURS = 8

# One line in which markdown finds nothing. Most posts are such, and parsing takes most of a long report's time.
_PLAIN = re.compile(r"[A-Za-z][^\\`*_~\[\n]*")
_START_OF_DIFF = re.compile(r"diff --git |--- \S.*\n\+\+\+ \S|@@ -\d")
# In characters. Some lexers take far more than linear time.
_MOST_HIGHLIGHTED = 20_000
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="t-")
_PARSER = post_parser()

_MOST_TASKS_DRAWN = 150
# The graph's sizes in pixels, as in the style sheet.
_BOX_WIDTH = 200
_BOX_HEIGHT = 62
_GAP = 16
_GAP_BETWEEN_STEPS = 36


def report_page(report: Report) -> str:
    environment = Environment(
        loader=FileSystemLoader(template_path("report")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"gist": gist, "headline": headline, "listed": listed, "duration": write_duration}
    environment.filters |= {"markdown": post_html, "remark_on": remark_on, "describe_each": describe_each}
    numbers = {id(stretch): number for number, stretch in enumerate((*report.held, *report.waits))}
    environment.filters["bar_number"] = lambda stretch: numbers[id(stretch)]
    script, axis = "\n".join(template("report", name) for name in _SCRIPTS), axis_of(report)
    drawn = lanes(report, axis)
    environment.globals |= {"report": report, "words": _Words(report, [lane.name for lane in drawn])}
    # A file can name any kind, and that must not pick a class of the page.
    environment.globals["styled_kinds"] = {*KINDS, "done", "deadlock"}
    return environment.get_template("page.html").render(
        source=os.path.basename(report.source),
        version=__version__,
        style=Markup(template("report", "page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        axis=axis,
        zooms=ZOOMS,
        lanes=drawn,
        graph=_graph_of(report.tasks),
    )


class _Words:
    """What the templates ask about names, times and posts."""

    def __init__(self, report: Report, posters: list[str]) -> None:
        self._report = report
        self._last_successors: dict[str, str] = {}
        for decision in reversed(report.decisions):
            if decision.state == SUPERSEDED and decision.successor:
                self._last_successors[decision.id] = self._last_successors.get(decision.successor, decision.successor)
        self.posts = {post.id: post for thread in report.threads for post in thread}
        self.outcomes: dict[str, list[Stretch]] = {}
        for stretch in (*report.held, *report.waits):
            self.outcomes.setdefault(stretch.post.id, []).append(stretch)
        self.decided = {decision.id: decision for decision in report.decisions}
        self.kinds = sorted({post.kind for post in self.posts.values()})
        named: dict[str, str] = {}
        for name in (*posters, *(name for post in self.posts.values() for name in post.to)):
            named.setdefault(name_key(name), name)
        self.names = list(named.values())
        self._numbers = {key: number for number, key in enumerate(named)}

    def numbers(self, *names: str) -> str:
        """The numbers by which the page's filter knows these agents."""
        return " ".join(str(self._numbers[name_key(name)]) for name in names)

    def colour(self, name: str) -> str:
        return f"c{self._numbers[name_key(name)] % _COLOURS}"

    def is_for_human(self, post: Post) -> bool:
        return post.item is not None and is_for_people(post.item, self._report.humans)

    def command(self, post: Post) -> str:
        """The command that deals with an open post, in the name of one who may. A person comes before an agent."""
        people = [name for name in post.to if is_person(name, self._report.humans)]
        return command_for(next_action(post.item), [*people, *post.to, HUMAN][0]) if post.item else ""

    def successor(self, post: Post) -> str:
        """For a superseded decision, the last of those that followed it."""
        return self._last_successors.get(post.id, "")

    def span(self, stretch: Stretch) -> str:
        start, end = self.time(stretch.start), self.time(stretch.end)
        about = "about " if stretch.is_guess else ""
        if stretch.outcome == "open":
            return f"since {about}{start}"
        day, _, _ = start.rpartition(" ")
        return f"{about}{start} to {end.removeprefix(f'{day} ')}"

    def time(self, timestamp: float) -> str:
        now = self._report.time
        time = datetime.fromtimestamp(timestamp, now.tzinfo)
        return f"{time:%b %d %H:%M}" if time.year == now.year else f"{time:%Y-%m-%d %H:%M}"

    def written_time(self, post: Post) -> str:
        """The post's own time, or whatever was written in its place."""
        return self.time(post.time.timestamp()) if post.time and not post.is_history else post.written_time or "no time"

    def age(self, post: Post) -> str:
        moment = self._report.moments[post.id]
        seconds = self._report.time.timestamp() - moment.time
        return "" if moment.is_guess or seconds < 0 else f"for {write_duration(seconds)}"

    def details(self, post: Post) -> list[str]:
        given = [f"{name.replace('_', ' ')}: {post.fields[name]}" for name in _DETAILS if name in post.fields]
        return [*given, "retryable"] if "retryable" in post.fields else given

    def remarks(self, post: Post) -> list[str]:
        remarks = []
        if post.is_to_all:
            remarks.append("to all")
        if post.retracted_by and post.id not in self.decided and post.id not in self.outcomes:
            remarks.append("retracted")
        if post.until:
            remarks.append(f"until {self.time(post.until.timestamp())}")
        if post.is_proxy_answer:
            remarks.append("in a person's place")
        if not post.sealed:
            remarks.append("typed in the file" if post.is_typed_in_file else "handwritten")
        if post.carried:
            remarks.append("carried over")
        return remarks

    def outcome(self, stretch: Stretch) -> str:
        if stretch.outcome == "open":
            return "open" if stretch.post.kind in OPENING else "still held"
        by = "to" if stretch.outcome == "handed over" else "by"
        return f"{stretch.outcome} {by} {stretch.other}" if stretch.other else stretch.outcome

    def story(self, stretch: Stretch, what: str) -> str:
        """Describe a bar of the timeline in words."""
        post = stretch.post
        about = "about " if stretch.is_guess else ""
        origin = f"from {post.author}" if post.kind in ("release", "handoff") else ""
        renewed = f"renewed {len(stretch.renewals)}×" if stretch.renewals else ""
        span = f"{about}{write_duration(stretch.end - stretch.start)} from {self.time(stretch.start)}"
        actor = who(stretch.agent, post.to if post.kind in OPENING else ())
        return f"{actor}: {what} ({', '.join(filter(None, (origin, span, renewed, self.outcome(stretch))))})"


def post_html(text: str) -> Markup:
    text = printable(text)
    if _PLAIN.fullmatch(text):
        return Markup(f"<p>{escape(text)}</p>")
    return Markup(_PARSER.render(text))


def _highlighted(code: str, language: str, _attributes: str) -> str:
    """The code as highlighted HTML, or "" if it is to stay plain."""
    lexer = _lexer_for(language or ("diff" if _START_OF_DIFF.match(code) else ""))
    return highlight(code, lexer, _FORMATTER) if lexer and len(code) <= _MOST_HIGHLIGHTED else ""


@lru_cache(maxsize=256)
def _lexer_for(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name("diff" if language == "patch" else language, stripnl=False)
    except ClassNotFound:
        return None


_PARSER.options["highlight"] = _highlighted


class _Box(NamedTuple):
    """A task's place in the graph, in pixels."""

    task: Task
    x: int
    y: int


class _Graph(NamedTuple):
    """The tasks as boxes, with an arrow for each dependency."""

    boxes: list[_Box]
    # As SVG paths.
    arrows: list[str]
    width: int
    height: int


def _graph_of(tasks: Sequence[Task]) -> _Graph:
    """Lay out the tasks, each a step below those that it follows.

    Of a large plan, it draws the first open tasks, and as many of the last finished ones as there is room for.
    """
    chosen = [task.id for task in tasks if task.state not in (DONE, CANCELLED)]
    chosen += [task.id for task in reversed(tasks) if task.state in (DONE, CANCELLED)]
    kept = set(chosen[:_MOST_TASKS_DRAWN])
    drawn = [task for task in tasks if task.id in kept]

    # A task that was amended to follow a later one is drawn as if it did not.
    steps: dict[str, int] = {}
    for task in drawn:
        steps[task.id] = max((steps[need] + 1 for need in task.after if need in steps), default=0)
    boxes: dict[str, _Box] = {}
    filled: Counter[int] = Counter()

    def below_its_needs(task: Task) -> float:
        above = [boxes[need].x for need in task.after if need in boxes]
        return sum(above) / len(above) if above else 0.0

    for step in sorted(set(steps.values())):
        for task in sorted((task for task in drawn if steps[task.id] == step), key=below_its_needs):
            boxes[task.id] = _Box(task, filled[step] * (_BOX_WIDTH + _GAP), step * (_BOX_HEIGHT + _GAP_BETWEEN_STEPS))
            filled[step] += 1
    return _Graph(
        boxes=[boxes[task.id] for task in drawn],
        arrows=[_arrow(boxes[need], boxes[task.id]) for task in drawn for need in task.after if need in boxes],
        width=max((box.x + _BOX_WIDTH for box in boxes.values()), default=0),
        height=max((box.y + _BOX_HEIGHT for box in boxes.values()), default=0),
    )


def _arrow(start: _Box, end: _Box) -> str:
    x1, y1, x2, y2 = start.x + _BOX_WIDTH // 2, start.y + _BOX_HEIGHT, end.x + _BOX_WIDTH // 2, end.y
    if y2 - y1 <= _GAP_BETWEEN_STEPS:
        return f"M{x1} {y1}{_curve(x1, y1, x2)}"
    # Past the steps in between, it runs down the gap between two columns.
    gap, last_turn = start.x + _BOX_WIDTH + _GAP // 2, y2 - _GAP_BETWEEN_STEPS
    return f"M{x1} {y1}{_curve(x1, y1, gap)}V{last_turn}{_curve(gap, last_turn, x2)}"


def _curve(x: int, y: int, to_x: int) -> str:
    """An SVG curve from one step down to the next."""
    return f"C{x} {y + _GAP_BETWEEN_STEPS // 2} {to_x} {y} {to_x} {y + _GAP_BETWEEN_STEPS}"
