"""`board task list`, and finding one task and its background."""

from board.actions.context import Context
from board.actions.posts.history import archived_thread
from board.actions.tasks.offers import plan_for, tasks_of
from board.document.model import Post
from board.errors import InvalidInput
from board.state.outcomes import course_of
from board.state.plan import Task
from board.store.store import View

# So many of the latest remarks on a task, and of its dependencies, are shown to whoever takes it.
_MOST_BACKGROUND = 8


def list_tasks(context: Context) -> list[Task]:
    """Every task on the board, and every request that is for nobody, oldest first."""
    with context.store.read() as view:
        posts = [post for post in view.posts.of_kinds(("task", "request")) if _is_work(post)]
        return tasks_of(view, plan_for(context, view), posts)


def find_task(view: View, prefix: str) -> Post:
    post = view.posts.find(prefix)
    if not _is_work(post):
        other = f"board send result TEXT --re {post.id}" if post.kind == "request" else "board task list"
        what = f"request for {post.to[0]}" if post.kind == "request" and post.to else post.kind
        raise InvalidInput("not-a-task", f"{post.id} is a {what}, and no task. Use: {other}")
    return post


def task_now(context: Context, view: View, task_id: str) -> Task:
    return tasks_of(view, plan_for(context, view), view.posts.with_ids([task_id]))[0]


def background_of(context: Context, view: View, task: Task) -> list[Post]:
    """The posts to read before starting a task: what closed each dependency, then what others have said of it."""
    closers = (_closer_of(context, view, need) for need in task.after[-_MOST_BACKGROUND:])
    responses = [post for post in view.posts.thread(view.posts.find(task.id)) if post.re]
    said = [post for post in responses if post.kind != "taking"]
    takings = [post for post in responses if post.kind == "taking"]
    return [*filter(None, closers), *_last_words(context, view, takings, said), *said[-_MOST_BACKGROUND:]]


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
