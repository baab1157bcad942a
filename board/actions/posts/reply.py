"""`board reply`."""

from collections.abc import Sequence

from board.actions.addressing import trace_field
from board.actions.arguments import all_field, key_field, recipients, required_body
from board.actions.reach import warn_about
from board.core.context import Context
from board.core.needs import how_a_person_signs, is_kept_for_people
from board.core.shown import mark_shown
from board.document.kinds import kind_named
from board.document.model import Post
from board.document.names import may_answer
from board.errors import retried
from board.state.next_action import next_action_for, resolving
from board.storage.boardfile.change import Change


def reply(context: Context, post_id: str, text: str, to: Sequence[str], key: str | None) -> Post:
    """An answer, if the post is a question that the caller may answer. Otherwise a note."""
    me, names, fields = context.me, recipients(to), all_field(to) | key_field(key)
    # Checked before the write too, so that a bad text is refused whatever the id.
    required_body("note", text)

    def decide(change: Change) -> Post:
        if earlier := context.posted_before(change, fields):
            return earlier
        target = change.posts.find(post_id)
        author = _answering_name(context, target)
        kind = "answer" if author else "note"
        body = required_body(kind, text)
        return context.append(
            change,
            kind,
            author=author or me,
            body=body,
            to=names,
            re=target.id,
            fields=fields | trace_field(target),
        )

    posted = context.write(decide)
    target = _target_now(context, posted)
    mark_shown(context, [target] if target else [])
    warn_about(context, posted)
    item = target.item if target else None
    if target and item and is_kept_for_people(context, target):
        kept = f"This is a note by {me}. The {item.kind} {item.id} is for a person, and stays open."
        context.warn(f"{kept} {how_a_person_signs(context)}")
    elif item and item.kind != "task":
        action = next_action_for(me, item) or resolving(item)
        context.notify(f"The {item.kind} {item.id} stays open. To close it: {action.command}")
    return posted


@retried
def _target_now(context: Context, posted: Post) -> Post | None:
    with context.store.read() as view:
        return view.posts.get(posted.re or "")


def _answering_name(context: Context, target: Post) -> str | None:
    """The name under which the caller's reply closes the post. None if it does not, and so is a note."""
    if "answer" not in kind_named(target.kind).closed_by or is_kept_for_people(context, target):
        return None
    asked = target.item.to if target.item else target.to
    if context.is_person and (target.people or may_answer(context.me, target.author, asked)):
        return context.me
    # The file knows only names, so a question to a former one is answered under that.
    name = context.caller.addressed_as(asked) or context.me
    return name if may_answer(name, target.author, asked) else None
