"""What has become of a post: whether it is closed, by what, and whom it is for now."""

from collections.abc import Iterable
from typing import NamedTuple

from board.document.kinds import OPENING
from board.document.model import Post
from board.state.model import State, addressees_after, closes


class Course(NamedTuple):
    """Whom a post is for now, or was for when it closed, and the post that closed it."""

    addressees: tuple[str, ...]
    closer: Post | None


def with_standing(post: Post, state: State) -> Post:
    """The post with what has become of it filled in. Every post that is shown passes through here."""
    if retraction := state.corrections.retractions.get(post.id):
        post = post._replace(retracted_by=retraction)
    if post.re in state.stand_ins and state.stand_ins[post.re].answer == post.id:
        return post._replace(is_stand_in=True)
    if post.kind == "decision" and (successor := state.corrections.superseded_by(post.id)):
        return post._replace(superseded_by=successor)
    if post.kind in OPENING:
        item = state.items.get(post.id)
        if item and (work := state.takings.work.get(post.id)) and not work.is_given_up:
            item = item._replace(owner=work.owner)
        return post._replace(is_closed=item is None, item=item)
    if post.kind == "handoff" and post.re:
        return post._replace(item=state.items.get(post.re))
    return post


def course_of(post: Post, thread: Iterable[Post]) -> Course:
    """For a post that may be closed, and so no longer in the state. It follows the same two rules as the state."""
    addressees = post.to
    for reply in thread:
        if reply.re != post.id or reply.retracted_by:
            continue
        if closes(reply, post, addressees):
            return Course(addressees, reply)
        addressees = addressees_after(reply, addressees)
    return Course(addressees, None)
