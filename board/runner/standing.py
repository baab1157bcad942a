"""How a task stands with its run's agent, as the board alone says: its name, its attempts and its questions."""

from binascii import crc32

from board.actions.context import Context
from board.actions.identity import NOBODY, giving_name
from board.actions.posts.mailbox import mailbox_of
from board.document.kinds import ASKING
from board.document.model import ATTEMPT, Item, Post
from board.document.names import MAX_NAME, name_key
from board.state.needs import Reader, calls_for
from board.store.clone import clone_id
from board.store.store import View

# Of an agent's questions, so many of the latest are in its prompt.
_MOST_QUESTIONS = 8


def agent_name(context: Context, job: str, label: str) -> str:
    """The name of the task's agent. It is the same in every run here, and unlike that in another clone."""
    name = f"run-{job}-{label}" + (f"-{clone_id(context.place)}" if context.settings.remote else "")
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 9]}-{crc32(name.encode()):08x}"


def as_agent_of(context: Context, item: Item) -> Context:
    return Context(context.store, giving_name(NOBODY, agent_name(context, item.job, item.label)), context.syncer)


def is_ours(context: Context, view: View, item: Item) -> bool:
    """Whether the task is open and its agent's, even if the lease has run out."""
    return view.state.takings.of(item.id).is_owned_by(agent_name(context, item.job, item.label))


def is_submitted(view: View, item: Item) -> bool:
    work, submission = view.state.takings.of(item.id), view.submissions.of(item.id)
    return bool(work.submission) or (submission is not None and submission.taking == work.taking)


def failed_attempts(view: View, item: Item) -> list[Post]:
    """The posts that ended an attempt at the task in vain. It starts afresh when it is sent back from outside a run."""
    found: list[Post] = []
    for post in view.posts.thread(view.posts.find(item.id)):
        is_of_run = view.state.is_run(post.author)
        if (post.kind == "rejection" and ATTEMPT in post.fields) or (post.kind in ("redo", "drop") and is_of_run):
            # A reviewer's drop only makes those who follow wait again.
            found += [] if post.kind == "drop" and "of" in post.fields else [post]
        elif post.kind in ("redo", "failure"):
            found = []
    return found


def awaited(agent: Context, view: View) -> list[Item]:
    """The agent's open questions and blockers that need a person, and on which none has said anything yet."""
    person = Reader(humans=agent.settings.humans)
    items = (item for item in view.state.open_items(agent.now()) if name_key(item.author) == name_key(agent.me))
    return [
        item
        for item in items
        if calls_for(view.state, person, item)
        and not any(post.is_by_person for post in _replies(agent, view, view.posts.find(item.id)))
    ]


def exchanges(agent: Context, view: View) -> list[Post]:
    """The agent's questions and blockers, each followed by what others have replied."""
    asked = view.posts.latest_by([agent.me], (*ASKING, "blocker"), _MOST_QUESTIONS)
    return [post for question in reversed(asked) for post in (question, *_replies(agent, view, question))]


def news(agent: Context, view: View, item: Item) -> list[Post]:
    """What the agent has not seen, and may change its work: replies, a new wording, and a person's word on the task."""
    reworded_by = view.state.items.get(item.id, item).reworded_by
    thread = view.posts.thread(view.posts.find(item.id))
    posts = [post for post in thread if post.id == reworded_by or (post.kind == "note" and post.is_by_person)]
    posts += [post for post in exchanges(agent, view) if not agent.caller.is_named(post.author)]
    unread = set(mailbox_of(agent, view).unread()) if posts else set()
    return [post for post in posts if post.id in unread]


def _replies(agent: Context, view: View, question: Post) -> list[Post]:
    thread = (post for post in view.posts.thread(question) if post.re and not agent.caller.is_named(post.author))
    return [post for post in thread if not (post.is_empty_answer or post.retracted_by)]
