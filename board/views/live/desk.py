"""What the reader can do from the view: which keys apply to a row, and what each does to the board."""

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

from board import records
from board.actions.tasks.mending import ACCEPT, CHECK, GIVE_BACK, PRIORITY, REASSIGN, REDO, SKIP, SPLIT, Mendable
from board.api import Board
from board.document.model import Post
from board.document.names import means_everyone
from board.document.text import gist
from board.errors import InvalidInput
from board.state.claims import Claim
from board.state.needs import Need
from board.state.task import Task
from board.views.live.composer import Draft, Purpose
from board.views.live.steps import (
    ANSWER,
    ASK_AGAIN,
    DONE,
    FREE,
    GO_ON,
    LAND,
    MERGE,
    OPEN_TO_ALL,
    RESOLVE,
    TAKE,
    step_of,
)
from board.views.posts import action_on, receipt
from board.views.tasks import remark_on
from board.wording import listed

COMMENT = "comment"
# The key that does the step of what needs the reader, and those of all else that is done to a row.
STEP_KEY = "space"
KEYS = {
    ANSWER: "a",
    RESOLVE: "r",
    REDO: "o",
    GIVE_BACK: "g",
    REASSIGN: "w",
    SPLIT: "s",
    SKIP: "x",
    PRIORITY: "!",
    ACCEPT: "r",
    CHECK: "c",
    COMMENT: "a",
    FREE: "f",
}


class Chosen(NamedTuple):
    """What the selected row is about."""

    need: Need | None = None
    post: Post | None = None
    mendable: Mendable | None = None
    claim: Claim | None = None

    def ways(self) -> dict[str, str]:
        """By key, what it does here."""
        ways = []
        if self.mendable:
            ways = [*self.mendable.ways, COMMENT]
        elif self.post:
            ways = [ANSWER, RESOLVE] if self.post.item else [COMMENT]
        step = step_of(self.need) if self.need and (self.post or not self.need.post_id) else ""
        return ({STEP_KEY: step} if step else {}) | {KEYS[way]: way for way in [*ways, *([FREE] if self.claim else [])]}


class Desk:
    """Makes the `Purpose` of each thing that the reader can do. Nothing is changed until that is sent."""

    def __init__(self, board: Board) -> None:
        self._board = board

    def purpose(self, way: str, chosen: Chosen) -> Purpose:
        """The purpose of one of the chosen row's `ways` that write to the board or to git."""
        need, post, mendable, _ = chosen
        if need and way == MERGE:
            return Purpose(f"Run {gist(need.command, 200)}?", lambda _: self._merge(need), has_text=False)
        if way == LAND:
            return Purpose("Land the submitted work now?", self._land, has_text=False)
        assert post is not None
        if way in (ANSWER, COMMENT):
            return self._answering(post, way, mendable.task.name if mendable else _name_of(post))
        if way in (TAKE, DONE, GIVE_BACK, ASK_AGAIN):
            return self._working(way, post, gist(mendable.task.name, 80) if mendable else _name_of(post))
        if mendable:
            return self._mending(way, mendable.task, need)
        title = f"Resolve {_name_of(post)}, with a reason or none"
        return Purpose(title, lambda draft: _receipt(self._board.resolve(post.id, draft.text)), post_id=post.id)

    def posting(self, to: str) -> Purpose:
        def post(draft: Draft) -> str:
            return _receipt(self._board.post("status", draft.text, to=_names(draft) or "all"))

        return Purpose("Post" if means_everyone(to) else f"Post to {gist(to, 40)}", post, to=to)

    def deciding(self) -> Purpose:
        return Purpose("Record a decision", lambda draft: _receipt(self._board.post("decision", draft.text)))

    def adding_task(self) -> Purpose:
        def add(draft: Draft) -> str:
            return f"Added task {self._board.tasks.add(draft.text, to=draft.to or ()).id}"

        return Purpose("Add a task, for one agent or any", add, to="")

    def free(self, claim: Claim) -> str:
        self._board.free(records.Claim(claim))
        return f"Freed {listed(claim.paths, 3)}"

    def mark_read(self, post: Post) -> str:
        self._board.read(post.id, limit=0)
        return ""

    def _answering(self, post: Post, way: str, name: str) -> Purpose:
        """The purpose of answering a post: a request that is for the reader gets its result, anything else a reply."""
        action, title = action_on(post, self._board.agent), f"{'Answer' if way == ANSWER else 'Comment on'} {name}"

        def answer(draft: Draft) -> str:
            if action and action.kind == "result":
                verdict = draft.to if action.needs_verdict else None
                return _receipt(self._board.send("result", draft.text, re=post.id, verdict=verdict))
            return _receipt(self._board.reply(post.id, draft.text))

        if action and action.needs_verdict:
            return Purpose(title, answer, to="ALL PASSING", to_label="Verdict", post_id=post.id)
        return Purpose(title, answer, post_id=post.id)

    def _working(self, way: str, post: Post, name: str) -> Purpose:
        """The purposes that apply to a request too."""
        board, tasks = self._board, self._board.tasks
        return {
            TAKE: Purpose(f"Take on {name} yourself?", lambda _: _outcome(tasks.take(post.id)), has_text=False),
            DONE: Purpose(
                f"Finish {name}: say what came of it", lambda draft: _outcome(tasks.done(post.id, draft.text))
            ),
            GIVE_BACK: Purpose(
                f"Give {name} back to the queue, with a note or none",
                lambda draft: _outcome(tasks.drop(post.id, draft.text)),
            ),
            ASK_AGAIN: Purpose(
                f"Ask again, after {name}", lambda draft: _receipt(board.send("request", draft.text, re=post.id))
            ),
        }[way]._replace(post_id=post.id)

    def _mending(self, way: str, task: Task, need: Need | None) -> Purpose:
        board, tasks, name = self._board, self._board.tasks, gist(task.name, 80)

        def asking(title: str, act: Callable[[Draft], records.Task]) -> Purpose:
            return Purpose(title, lambda draft: _outcome(act(draft)), post_id=task.id)

        def in_one_field(title: str, label: str, act: Callable[[Draft], records.Task]) -> Purpose:
            return asking(title, act)._replace(has_text=False, to="", to_label=label)

        def accept(draft: Draft) -> str:
            board.resolve(task.id, draft.text)
            return f"{name} is accepted."

        def split(draft: Draft) -> str:
            parts = board.split_task(task.id, draft.text)
            return f"{name} is now {listed([records.unwrap(part).name for part in parts])}."

        def set_priority(draft: Draft) -> str:
            if not re.fullmatch(r"[-+]?[0-9]{1,9}", draft.to):
                raise InvalidInput("bad-usage", "A priority is a whole number, such as 2 or -1.")
            return f"{name} has priority {tasks.edit(task.id, priority=int(draft.to)).priority}."

        if need and way == GO_ON:
            words = shlex.split(need.command)
            cause = words[words.index("--not-after") + 1]
            title = f"Let {name} go on without {gist(cause, 40)}?"
            return asking(title, lambda _: tasks.edit(task.id, not_after=[cause]))._replace(has_text=False)
        priority = f"Change the priority of {name} from {task.priority}. A higher one goes first"
        return {
            REDO: asking(f"Redo {name}: say what is wrong", lambda draft: tasks.redo(task.id, draft.text)),
            SKIP: asking(
                f"Skip {name}, so that what follows goes on, with a reason or none",
                lambda draft: tasks.cancel(task.id, draft.text, skip=True),
            ),
            REASSIGN: in_one_field(
                f"Reassign {name}, to an agent or to anyone",
                "To",
                lambda draft: board.reassign_task(task.id, _names(draft)),
            ),
            OPEN_TO_ALL: asking(f"Let anyone take {name}?", lambda _: tasks.edit(task.id, to=()))._replace(
                has_text=False
            ),
            PRIORITY: Purpose(priority, set_priority, "", "Priority", task.id, has_text=False),
            SPLIT: Purpose(f"Split {name}: one part on each line, in their order", split, post_id=task.id),
            ACCEPT: Purpose(f"Accept {name} as it is, landing nothing, with a note or none", accept, post_id=task.id),
        }[way]

    def _merge(self, need: Need) -> str:
        self._board.merge_job(need.occasion, need.command)
        return f"Merged the work of {need.occasion}."

    def _land(self, _: Draft) -> str:
        # The landing goes on by itself, and the view shows how it ends.
        return " ".join(map(_outcome, self._board.tasks.land(timeout="5s"))) or "Nothing is submitted."


def _names(draft: Draft) -> list[str]:
    return [name.strip() for name in draft.to.split(",") if name.strip()]


def _name_of(post: Post) -> str:
    return f"{post.kind} {post.id} of {gist(post.author, 30)}"


def _receipt(posted: records.Post) -> str:
    return receipt(records.unwrap(posted))


def _outcome(changed: records.Task) -> str:
    task = records.unwrap(changed)
    return f"{task.name} is {remark_on(task)}."
