"""The `Task` record: a task as it now reads, and what has become of it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from board.document.model import Post
from board.state.items import item_opened_by, title_of
from board.state.model import State
from board.state.outcomes import course_of
from board.state.plan import SUBMITTED, TAKEN, Plan
from board.state.takings import CANCELLED, DONE, FAILED, SKIPPED

# What the field `check` of a result says.
PASSED = "passed"
UNCHECKED = "none"
_PRIVATE = ("names", "held", "is_unchanged", "cautions", "check", "ready_for_others", "was_last", "is_of_run")


class Task(NamedTuple):
    """A task and what has become of it. Read it by attribute.

    `state` is `waiting`, `ready`, `taken`, `submitted`, `done`, `failed` or `cancelled`.
    """

    id: str
    title: str
    state: str
    # Who has it, finished it or failed at it.
    owner: str | None
    after: Sequence[str]
    paths: Sequence[str]
    priority: int
    text: str
    author: str
    to: Sequence[str]
    # For a task that waits, what for.
    why: str | None = None
    # Once it is done or has failed: what its owner said, and where the work is.
    result: str | None = None
    branch: str | None = None
    commit: str | None = None
    # Only from `next` and `take`: what its dependencies came to, and what was said of it so far.
    background: Sequence[Post] = ()
    # Only from `done`.
    became_ready: Sequence[str] = ()
    job: str | None = None
    label: str | None = None
    # The file of its job's plan, and the id of the task that it reviews.
    plan: str | None = None
    reviews: str | None = None
    # Once it is done: whether its work has landed on `branch`, and whether it passed a check.
    landed: bool = False
    checked: bool = False

    # The rest is private. By id, the names of the tasks that the other fields mention.
    names: Mapping[str, str] = {}
    # Only from `next` and `take`: those of its paths that the taker holds.
    held: Sequence[str] = ()
    is_unchanged: bool = False
    # What the taker has to see to first.
    cautions: Sequence[str] = ()
    # The command that its work will have to pass.
    check: str = ""
    # Which of those that became ready are meant for other agents, and whether no task is left.
    ready_for_others: Sequence[str] = ()
    was_last: bool = False
    # Whether an agent of `board run` has ended it, and so has nothing more to do.
    is_of_run: bool = False

    @property
    def name(self) -> str:
        return f"{self.job}/{self.label}" if self.job else self.id

    def name_of(self, post_id: str) -> str:
        return self.names.get(post_id, post_id)

    def to_json(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in ("after", "paths", "to", "became_ready")}
        public = {name: value for name, value in self._asdict().items() if name not in _PRIVATE}
        return public | lists | {"background": [post.to_json() for post in self.background]}


def task_of(post: Post, responses: Sequence[Post], state: State, plan: Plan) -> Task:
    """The `Task` that a post describes.

    `responses` are the posts that name it, oldest first. Only a task that is closed, failed or reworded needs them.
    """
    item, ended = state.item_of(post.id) or item_opened_by(post), state.takings.ended.get(post.id)
    text = next((each.body for each in responses if each.id == item.reworded_by), post.body)
    job = state.jobs.get(item.job)
    task = Task(
        id=post.id,
        title=title_of(text),
        state=DONE if ended is None else CANCELLED if ended.outcome == SKIPPED else ended.outcome,
        owner=None,
        after=item.needs,
        paths=item.paths,
        priority=item.priority,
        text=text,
        author=post.author,
        to=item.to,
        job=item.job or None,
        label=item.label or None,
        plan=job.plan or None if job else None,
        reviews=item.reviews or None,
        names={need: state.name_of(need) for need in item.needs},
    )
    if post.id not in state.items:
        closer = next((each for each in responses if ended and each.id == ended.closer), None)
        task = _ended(task, closer or course_of(post, responses).closer)
        return task._replace(why=SKIPPED) if ended and ended.outcome == SKIPPED else task
    found, work = plan.readiness(item), state.takings.of(post.id)
    task = task._replace(state=found.state, why=found.why or None)
    if found.state == FAILED:
        failures = (each for each in reversed(responses) if each.kind in ("failure", "error") and work.has_failed)
        return _ended(task, next(failures, None))._replace(owner=work.owner)
    return task._replace(owner=work.owner) if found.state in (TAKEN, SUBMITTED) else task


def _ended(task: Task, ending: Post | None) -> Task:
    """The task with the owner, result, branch and commit of the post that ended it."""
    if ending is None:
        return task
    return task._replace(
        owner=None if ending.kind in ("retraction", "skip") else ending.author,
        result=ending.body or None,
        branch=ending.fields.get("landed") or ending.fields.get("branch"),
        is_unchanged="unchanged" in ending.fields,
        landed="landed" in ending.fields,
        checked=ending.fields.get("check") == PASSED,
        commit=ending.fields.get("commit"),
    )
