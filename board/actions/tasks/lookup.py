"""`board task list`, and finding one task and its background."""

import math

from board.actions.context import Context
from board.actions.posts.history import archived_thread
from board.actions.tasks.offers import plan_for, tasks_of
from board.document.model import Item, Post
from board.document.text import gist
from board.errors import InvalidInput, Refused
from board.state.jobs import job_name
from board.state.outcomes import course_of
from board.state.task import Task
from board.store.store import View
from board.wording import as_option, listed, suggestion

# So many of the latest remarks on a task, and of its dependencies, are shown to whoever takes it.
_MOST_BACKGROUND = 8


def list_tasks(context: Context, job: str | None = None) -> list[Task]:
    """Every task on the board or of one job, and every request that is for nobody.

    They come oldest first, except that a job's stand together, in the order of its plan.
    """
    with context.store.read() as view:
        name = None if job is None else find_job(view, job)
        posts = [post for post in view.posts.of_kinds(("task", "request")) if _is_work(post)]
        tasks = tasks_of(view, plan_for(context, view), posts)
        places = {item.id: item.place for item in view.state.tasks() if item.place}
    groups = {group: index for index, group in enumerate(dict.fromkeys(task.job or task.id for task in tasks))}
    tasks.sort(key=lambda task: (groups[task.job or task.id], places.get(task.id, math.inf)))
    return [task for task in tasks if name in (None, task.job)]


def find_job(view: View, given: str) -> str:
    """The name of the job that the caller means."""
    name, jobs = job_name(given), list(view.state.jobs)
    if name not in jobs:
        known = f" The jobs are {listed(jobs, 10)}." if jobs else " To begin one: board task add --plan FILE"
        raise InvalidInput("unknown-job", f'There is no job "{gist(given, 60)}".{suggestion(name, jobs) or known}')
    return name


def find_task(view: View, given: str) -> Post:
    post = view.posts.find(with_job(view, given))
    if not _is_work(post):
        other = f"board send result TEXT --re {post.id}" if post.kind == "request" else "board task list"
        what = f"request for {post.to[0]}" if post.kind == "request" and post.to else post.kind
        raise InvalidInput("not-a-task", f"{post.id} is a {what}, and no task. Use: {other}")
    return post


def with_job(view: View, given: str, within: str = "") -> str:
    """`JOB/LABEL` for a bare label, of the job `within` or of the only job that has it. Any other word stays."""
    label = given.strip("` ").lower()
    tasks = [task for task in view.state.tasks(label=label) if task.job] if label and view.state.jobs else []
    names = [task.name for task in tasks if task.job == within] or [task.name for task in tasks]
    if len(names) > 1:
        raise InvalidInput("ambiguous-id", f"Several jobs have a task {given}. Say which: {listed(names)}")
    return names[0] if names else given


def open_item(context: Context, view: View, post: Post) -> Item:
    """The item of a task that is open. Refuses any other."""
    if post.item is None:
        task = task_now(context, view, post.id)
        by_whom = f" by {task.owner}" if task.owner else ""
        raise Refused("not-open", f"{task.name} is {task.state}{by_whom}. For another: {next_command(context)}")
    return post.item


def next_command(context: Context) -> str:
    return f"board task next{as_option(context.me)}"


def task_now(context: Context, view: View, task_id: str) -> Task:
    return tasks_of(view, plan_for(context, view), view.posts.with_ids([task_id]))[0]


def background_of(context: Context, view: View, task: Task) -> list[Post]:
    """The posts to read before starting a task: what closed each dependency, then what others have said of it."""
    closers = (_closer_of(context, view, need) for need in task.after[-_MOST_BACKGROUND:])
    responses = [post for post in view.posts.thread(view.posts.find(task.id)) if post.re]
    # The task's own text has the amendments.
    said = [post for post in responses if post.kind not in ("taking", "amendment", "submission")]
    takings = [post for post in responses if post.kind == "taking"]
    return [
        *(post for post in closers if post and post.kind != "skip"),
        *_last_words(context, view, takings, said),
        *said[-_MOST_BACKGROUND:],
    ]


def _last_words(context: Context, view: View, takings: list[Post], said: list[Post]) -> list[Post]:
    """The taking and last posts of an earlier owner who went without a word about the task."""
    earlier = [taking for taking in takings if not context.caller.addressed_as([taking.author])]
    if not earlier or any(post.kind in ("drop", "failure") and post.depth > earlier[-1].depth for post in said):
        return []
    last = earlier[-1]
    latest = view.posts.latest_by([last.author], ("status", "leave"), limit=2)
    return [last, *(post for post in reversed(latest) if post.depth > last.depth and post.body and not post.re)]


def _closer_of(context: Context, view: View, post_id: str) -> Post | None:
    if post := view.posts.get(post_id):
        return course_of(post, view.posts.thread(post)).closer
    try:
        post, *responses = archived_thread(context, post_id)
    except InvalidInput:
        return None
    return course_of(post, responses).closer


def _is_work(post: Post) -> bool:
    return post.kind == "task" or (post.kind == "request" and not (post.item.to if post.item else post.to))
