"""What the report's templates ask about names, times and posts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from board.document.kinds import OPENING
from board.document.names import HUMAN, is_person, name_key
from board.document.seal import ID
from board.document.times import write_duration
from board.state.decisions import SUPERSEDED
from board.state.items import ANYONE
from board.state.next_action import next_action
from board.state.paths import target
from board.views.posts import command_for, who
from board.wording import as_option

if TYPE_CHECKING:
    from board.actions.team.report import Report
    from board.document.model import Post
    from board.state.needs import Need
    from board.state.task import Task
    from board.state.timeline import Stretch

_DETAILS = (
    *("job", "plan", "topic", "type", "code", "verdict", "due", "confidence", "based_on"),
    *("priority", "branch", "landed", "commit", "check"),
)
# The style sheet has this many colours for agents.
_COLOURS = 8
# Posts about a task that extend its lease. When that would have ended says nothing to a reader.
_WITH_LEASE = ("taking", "submission", "rejection")


class Words:
    """`posters` are the names of the timeline's lanes, whose order gives each agent its colour."""

    def __init__(self, report: Report, posters: list[str]) -> None:
        self._report = report
        self._last_successors: dict[str, str] = {}
        for decision in reversed(report.decisions):
            if decision.state == SUPERSEDED and decision.successor:
                self._last_successors[decision.id] = self._last_successors.get(decision.successor, decision.successor)
        self.posts = {post.id: post for thread in report.threads for post in thread}
        self.tasks = {step.task.id: step.task for job in report.jobs for step in job.steps}
        redos = [post for post in self.posts.values() if post.kind == "redo"]
        self._sent_back = {post_id for redo in redos for post_id in redo.listed("of")}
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
        return " ".join(str(self._numbers.get(name_key(name), "none")) for name in names)

    def colour(self, name: str) -> str:
        return f"c{self._numbers.get(name_key(name), 0) % _COLOURS}"

    def task_of(self, post_id: str) -> Task | None:
        """The task that this post is, or by which it holds files."""
        post = self.posts.get(post_id)
        return self.tasks.get(post.re or "" if post and post.kind == "taking" else post_id)

    def name_of(self, post_id: str) -> str:
        task = self.tasks.get(post_id)
        return post_id if task is None else task.name if task.job else task.label or task.id

    def with_names(self, sentence: str) -> str:
        """The sentence with labels for the ids of tasks that are in no job. Only commands need those ids."""
        return re.sub(rf"\b{ID}\b", lambda found: self.name_of(found[0]), sentence)

    def patterns(self, paths: Sequence[str]) -> str:
        """The paths as the page's filter compares them with a file: one to a line, with braces spelled out."""
        targets = [target(path) for path in paths]
        return "\n".join("/".join(parts) for each in targets for parts in each.patterns or [(*each.segments, "**")])

    def step(self, need: Need) -> tuple[str, str]:
        """What is the matter, and the command that deals with it. A deadlock has its command within its advice."""
        advice, has_command, command = need.matter.rpartition(": board ")
        if need.deadlock and has_command:
            signed = command if " --as " in command else command + as_option(HUMAN)
            return f"{advice}.", f"board {signed}{self._report.option}"
        return self.with_names(need.matter), need.command

    def command(self, post: Post) -> str:
        """The command that deals with an open post, in the name of one who may. A person comes before an agent."""
        people = [name for name in post.to if is_person(name, self._report.humans)]
        name = [*people, *post.to, HUMAN][0]
        return command_for(next_action(post.item), name) + self._report.option if post.item else ""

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
        fields, is_amendment = post.fields, post.kind == "amendment"
        found = []
        if needs := post.listed("needs") or post.listed("after"):
            found.append(f"{'now also after' if is_amendment else 'after:'} {', '.join(map(self.name_of, needs))}")
        if dropped := post.listed("not_needs"):
            found.append(f"no longer after {', '.join(map(self.name_of, dropped))}")
        if "assigned" in fields:
            found.append(f"now for {'anyone' if fields['assigned'] == ANYONE else fields['assigned']}")
        if "no_paths" in fields:
            found.append("now without paths")
        if fields.get("reviews"):
            found.append(f"reviews {self.name_of(fields['reviews'])}")
        found += [f"{name.replace('_', ' ')}: {fields[name]}" for name in _DETAILS if name in fields]
        return [*found, "retryable"] if "retryable" in fields else found

    def remarks(self, post: Post) -> list[str]:
        remarks = []
        if post.is_to_all:
            remarks.append("to all")
        if post.id in self._sent_back:
            remarks.append("sent back since")
        if post.kind == "amendment":
            remarks += [f"new {what}" for what, given in (("text", post.body), ("paths", post.paths)) if given]
        if post.retracted_by and not any(post.id in known for known in (self.decided, self.outcomes, self.tasks)):
            remarks.append("retracted")
        if post.until and post.kind not in _WITH_LEASE:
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
