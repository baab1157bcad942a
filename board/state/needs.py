"""The one list of what needs a reader, with the step that deals with each item. Every view takes it from here."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from board.document.model import Item
from board.document.names import HUMAN, is_person, name_key
from board.state.model import State
from board.state.next_action import next_action
from board.state.waits import Deadlock
from board.wording import as_option, listed, quoted

# The events of the needs that are not open posts, whose event is their kind.
DEADLOCK = "deadlock"
TASK_FAILED = "task_failed"
STRANDED = "task_stranded"
AGENT_GONE = "agent_gone"
TASK_FOR_YOU = "task_for_you"
LANDING_BLOCKED = "landing_blocked"
UNMERGED = "unmerged"
ANSWERED_FOR_YOU = "answered_for_you"
# Of the tasks that are for one name, so many are looked at.
_MOST_ASSIGNED = 20


class Reader(NamedTuple):
    """Whom a view of the board is for. `human` and the names in the setting `humans` are one reader."""

    name: str = HUMAN
    humans: Sequence[str] = ()

    @property
    def is_person(self) -> bool:
        return is_person(self.name, list(self.humans))

    def is_needed_by(self, item: Item) -> bool:
        return is_for_people(item, list(self.humans)) if self.is_person else item.is_for(self.name)


class Unmerged(NamedTuple):
    """A job whose work is on `branch` and not in `into`. `command` merges it, or is None if this clone cannot."""

    job: str
    branch: str
    into: str
    command: str | None

    @property
    def fact(self) -> str:
        return f"The work of {self.job} is on {self.branch}, and not yet in {self.into}."

    def describe(self, for_agent: bool = False) -> str:
        who = "A person merges it with" if for_agent else "To merge it"
        step = f"{who}: {self.command}" if self.command else "That is in another clone, which has to push it."
        return f"{self.fact} {step}"


class Local(NamedTuple):
    """What this machine knows beyond the file."""

    # The keys of the agents who have gone without a word.
    gone: Container[str] = ()
    deadlocks: Sequence[Deadlock] = ()
    unmerged: Sequence[Unmerged] = ()
    # By task, why its submission waits, which is "" while it is being landed.
    submitted: Mapping[str, str] = {}
    # The ids of the answers in a person's place that a person has been shown.
    seen: Container[str] = ()
    # What a command needs in order to find this board, as ` --board PATH`.
    option: str = ""


class Need(NamedTuple):
    """Something that awaits the reader."""

    event: str
    # The post that it is about, and what to call that. Both are empty if there is none.
    post_id: str
    name: str
    # Whose it is, what it says or is called, and what is the matter with it. Each is one line.
    who: str
    text: str
    matter: str
    # The one step that deals with it, ready to paste, with TEXT or WHY for the reader's own words.
    command: str
    corrections: Sequence[str] = ()
    # What tells it from an earlier need of the same event and post.
    occasion: str = ""
    deadlock: Deadlock | None = None


def needs_of(state: State, now: float, reader: Reader, local: Local) -> list[Need]:
    """All that awaits the reader: what others wait for, then what is wrong with the plan, then what is finished."""
    items = [item for item in state.open_items(now) if calls_for(state, reader, item)]
    items.sort(key=lambda item: not reader.is_needed_by(item))
    needs = [_of_post(state, item, reader, local) for item in items]
    for circle in local.deadlocks:
        names, occasion = " → ".join([*circle.names, circle.names[0]]), ",".join(sorted(map(name_key, circle.names)))
        needs.append(Need(DEADLOCK, "", "", "", names, f"To break it, {circle.way_out}", "", (), occasion, circle))
    needs += _Tasks(state, now, reader, local).needs()
    if reader.is_person:
        for question, each in sorted(state.proxy_answers.items()):
            if each.answer not in local.seen:
                said, command = f"{each.author} answered in your place: {each.answered}", f"board read {question}"
                step = command + as_option(reader.name) + local.option
                needs.append(
                    Need(ANSWERED_FOR_YOU, question, question, each.author, each.asked, said, step, (), each.answer)
                )
        for job in local.unmerged:
            post_id = state.jobs[job.job].posts[0] if job.job in state.jobs else ""
            if state.is_finished(job.job):
                matter = "" if job.command else "It is in another clone, which has to push it."
                needs.append(Need(UNMERGED, post_id, "", "", job.fact, matter, job.command or "", occasion=job.job))
    return needs


def is_for_people(item: Item, humans: list[str]) -> bool:
    return item.needs_human or any(is_person(name, humans) for name in item.to)


def calls_for(state: State, reader: Reader, item: Item) -> bool:
    """Whether the item needs the reader.

    If it names nobody, a blocker is left to the person in charge, and so is whatever an agent of a run asks.
    """
    if name_key(item.author) == name_key(reader.name) and not item.is_for(reader.name):
        return False
    is_left_to_person = not item.to and (item.kind == "blocker" or state.is_run(item.author))
    return reader.is_needed_by(item) or (reader.is_person and is_left_to_person)


def _of_post(state: State, item: Item, reader: Reader, local: Local) -> Need:
    action = next_action(item)
    verdict = " --verdict 'ALL PASSING'" if action.needs_verdict else ""
    command = f"{action.command}{as_option(reader.name)}{verdict}{local.option}"
    matter = _waiting_behind(state, item.id)
    return Need(item.kind, item.id, item.id, item.author, item.gist, matter, command, _corrections(state, item))


def _corrections(state: State, item: Item) -> list[str]:
    return [text for note_id, text in item.corrections if note_id not in state.corrections.retractions]


def _waiting_behind(state: State, post_id: str) -> str:
    """A sentence on the tasks that wait for a post, or none."""
    behind, item = state.outline.behind.get(post_id), state.item_of(post_id)
    if behind is None:
        return ""
    names = ", ".join(state.name_of(each, item.job if item else "") for each in behind.first)
    more = f" and {behind.tasks - len(behind.first)} more" if behind.tasks > len(behind.first) else ""
    return f"{names}{more} {'waits' if behind.tasks == 1 else 'wait'} for it."


class _Tasks:
    """What the tasks need of a reader."""

    def __init__(self, state: State, now: float, reader: Reader, local: Local) -> None:
        self._state, self._now, self._reader, self._local = state, now, reader, local

    def needs(self) -> Iterator[Need]:
        takings, items = self._state.takings, self._state.items
        works = sorted(takings.work.items(), key=lambda each: (items[each[0]].depth, each[0]))
        for task_id, work in works:
            if work.has_failed:
                failed = f"{work.owner} failed: {work.reason.rstrip('.')}." if not work.is_set_aside else work.reason
                matter = f"{failed} {_waiting_behind(self._state, task_id)}".strip()
                step = "task redo {} WHY" if items[task_id].kind == "task" else "task take {}"
                yield self._need(TASK_FAILED, items[task_id], work.owner, matter, step, work.taking + work.reason)
        if not self._reader.is_person:
            return
        yield from self._stranded()
        for task_id, work in works:
            if why := self._local.submitted.get(task_id):
                yield self._need(LANDING_BLOCKED, items[task_id], work.owner, why, "task land", work.taking)
            elif work.has_owner and not work.submission and task_id not in self._local.submitted:
                has_gone = self._has_gone(work.owner)
                if has_gone or not work.is_live(self._now):
                    matter = f"{work.owner} has {'gone' if has_gone else 'fallen silent'}, and left it unfinished."
                    step = "task drop {}"
                    if self._state.is_run(work.owner):
                        matter, step = "Its run has stopped.", f"run --job {items[task_id].job}"
                    yield self._need(AGENT_GONE, items[task_id], work.owner, matter, step, work.taking)
        yield from self._assigned()

    def _stranded(self) -> Iterator[Need]:
        state = self._state
        for cause in state.outline.behind:
            item, behind = state.item_of(cause), _waiting_behind(state, cause)
            if item is None:
                follower = state.items[state.outline.behind[cause].first[0]]
                step = f"task edit {{}} --not-after {quoted(cause).replace('{', '{{').replace('}', '}}')}"
                yield self._need(STRANDED, follower, "", f'It follows "{cause}", which is no post.', step)
            elif cause in state.takings.ended and item.kind == "task":
                yield self._need(STRANDED, item, "", f"It was cancelled. {behind}", "task cancel {} --skip")
            elif cause in state.takings.ended or not item.is_live(self._now):
                follower = state.items[state.outline.behind[cause].first[0]]
                matter = f"It follows the {item.kind} {cause}, which came to nothing."
                yield self._need(STRANDED, follower, "", matter, f"task edit {{}} --not-after {cause}", cause)

    def _assigned(self) -> Iterator[Need]:
        state, humans = self._state, list(self._reader.humans)
        wanted = [key for key in state.outline.assigned if is_person(key, humans) or self._has_gone(key)]
        unblocked = set(state.outline.unblocked) if wanted else set()
        best = (sorted(state.outline.assigned[key], key=lambda each: each not in unblocked) for key in wanted)
        for task_id in dict.fromkeys(each for ids in best for each in ids[:_MOST_ASSIGNED]):
            item, work = state.items[task_id], state.takings.of(task_id)
            if work.has_failed or (work.has_owner and not is_person(work.owner, humans)):
                continue
            if is_for_people(item, humans):
                if task_id in unblocked and (work.is_live(self._now) or not work.has_owner):
                    matter = f"It is for you. {_waiting_behind(state, task_id)}".strip()
                    yield self._need(TASK_FOR_YOU, item, item.author, matter, "task done {} TEXT")
            elif all(map(self._has_gone, item.to)):
                matter = f"It is for {listed(item.to)}, who has gone."
                yield self._need(AGENT_GONE, item, item.to[0], matter, "task edit {} --to anyone")

    def _has_gone(self, name: str) -> bool:
        member = self._state.members.get(name_key(name))
        has_gone = name_key(name) in self._local.gone or (member is not None and member.left)
        return has_gone and not is_person(name, list(self._reader.humans))

    def _need(self, event: str, item: Item, who: str, matter: str, step: str, occasion: str = "") -> Need:
        """`step` is the command after `board`, with `{}` for the task."""
        command = f"board {step.format(item.name)}{as_option(self._reader.name)}{self._local.option}"
        corrections = _corrections(self._state, item)
        return Need(event, item.id, item.name, who, item.gist, matter, command, corrections, occasion)
