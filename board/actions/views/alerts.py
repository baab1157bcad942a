"""What has newly come to need the one who watches."""

from typing import Any, NamedTuple

from board.actions.team.status import Status
from board.core.context import Context
from board.core.needs import Reader, unseen_stand_ins
from board.document.model import Item, Post
from board.document.names import name_key
from board.state.waits import Deadlock
from board.storage.boardfile.view import View

DEADLOCK = "deadlock"
TASK_FAILED = "task_failed"
PLAN_FINISHED = "plan_finished"
ANSWERED_FOR_YOU = "answered_for_you"


class Need(NamedTuple):
    """`event` is one of the four above, or the kind of an open post. `occasion` tells it from others of its event."""

    event: str
    occasion: str
    post_id: str = ""
    deadlock: Deadlock | None = None


class Alert(NamedTuple):
    """For a failed task and an answer in a person's place, `post` is the failure or the answer."""

    event: str
    project: str
    reader: str
    post: Post | None
    deadlock: Deadlock | None

    def to_json(self) -> dict[str, Any]:
        return {
            "event": self.event,
            "project": self.project,
            "reader": self.reader,
            "post": self.post.to_json() if self.post else None,
            "agents": self.deadlock.names if self.deadlock else [],
        }


def needs_of(reader: Reader, view: View, status: Status) -> list[Need]:
    """From the state, so that a limit on what is shown hides none."""
    state, progress = view.state, status.progress
    items = state.open_items(status.time.timestamp())
    needs = [Need(item.kind, item.id, item.id) for item in items if _calls_for(reader, item)]
    if reader.is_person:
        answers = (each.answer for each in unseen_stand_ins(view, reader.humans).values())
        needs += [Need(ANSWERED_FOR_YOU, answer, answer) for answer in answers]
    for circle in status.deadlocks:
        needs.append(Need(DEADLOCK, ",".join(sorted(map(name_key, circle.names))), deadlock=circle))
    for task_id, work in state.takings.work.items():
        if work.has_failed:
            needs.append(Need(TASK_FAILED, f"{task_id} {work.taking}", task_id))
    if progress.done and progress.done == sum(progress):
        needs.append(Need(PLAN_FINISHED, str(progress.done)))
    return needs


def _calls_for(reader: Reader, item: Item) -> bool:
    """A blocker that names nobody is left to the person in charge."""
    if name_key(item.author) == name_key(reader.name):
        return False
    return reader.is_needed_by(item) or (reader.is_person and item.kind == "blocker" and not item.to)


def alerts_for(context: Context, project: str, reader: str, needs: list[Need], before: list[Need]) -> list[Alert]:
    """One for each of the needs that is new."""
    known = {(need.event, need.occasion) for need in before}
    new = [need for need in needs if (need.event, need.occasion) not in known]
    if not new:
        return []
    with context.store.read() as view:
        return [Alert(need.event, project, reader, _post_for(view, need), need.deadlock) for need in new]


def _post_for(view: View, need: Need) -> Post | None:
    post = view.posts.get(need.post_id) if need.post_id else None
    if post and need.event == TASK_FAILED:
        return next((each for each in reversed(view.posts.thread(post)) if each.kind == "failure"), post)
    return post
