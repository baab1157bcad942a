"""Splitting a task: smaller ones take its place in the plan."""

from board.actions.arguments import required_body
from board.actions.context import Context
from board.actions.tasks.add import Labels, append_task
from board.actions.tasks.change import amend, changeable, terms_of, withdraw
from board.actions.tasks.lookup import task_now
from board.actions.tasks.order import followers
from board.errors import InvalidInput
from board.state.task import Task
from board.store.transaction import Transaction
from board.wording import listed

_MOST_PARTS = 20


def split(context: Context, prefix: str, text: str) -> list[Task]:
    """Replace an open task by one for each line of the text. They run in that order, and what followed it follows them.

    Each has the task's paths, names and priority, and its text as background.
    """
    titles = [required_body("task", line.strip()) for line in text.split("\n") if line.strip()]
    if not 2 <= len(titles) <= _MOST_PARTS:
        raise InvalidInput("bad-usage", f"Give 2 to {_MOST_PARTS} parts, each on a line of its own.")
    context.require_name()

    def decide(tx: Transaction) -> list[Task]:
        item = changeable(context, tx, prefix)
        whole, labels = terms_of(item, task_now(context, tx, item.id).text), Labels(tx, item.job)
        parts: list[str] = []
        for number, title in enumerate(titles, 1):
            body = required_body("task", f"{title}\n\nThis is part {number} of {len(titles)} of: {whole.text}")
            terms = whole._replace(text=body, after=parts[-1:] or whole.after)
            parts.append(append_task(context, tx, terms, item.job, labels.like(item.label) if item.job else "").id)
        for follower in followers(tx.state, [item.id], through_open=False):
            old = terms_of(follower, text="")
            after = [*(need for need in old.after if need != item.id), parts[-1]]
            reviews = parts[-1] if old.reviews == item.id else old.reviews
            amend(context, tx, follower, old, old._replace(after=after, reviews=reviews))
        names = listed([tx.state.name_of(part) for part in parts], _MOST_PARTS)
        withdraw(context, tx, tx.posts.find(item.id), f"Split into {names}.", skip=True)
        return [task_now(context, tx, part) for part in parts]

    return context.write(decide, exclusive=True)
