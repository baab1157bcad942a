"""What has become of a post: which thread it is in, whether it is closed, and by what."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from board.document.kinds import OPENING
from board.document.model import Post
from board.state.model import State, addressees_after, closes
from board.state.takings import DONE


class Course(NamedTuple):
    """Whom a post is for now, or was for when it closed, and the post that closed it."""

    addressees: tuple[str, ...]
    closer: Post | None


def with_outcome(post: Post, state: State) -> Post:
    """The post with what has become of it filled in. Every post that is shown passes through here."""
    retraction = state.corrections.retractions.get(post.id)
    if retraction and post.kind == "task" and (item := state.item_of(post.id)):
        # A task that was cancelled may have been sent back since.
        ended = state.takings.ended.get(item.id)
        retraction = ended.closer if ended and ended.outcome != DONE else None
    if retraction:
        post = post._replace(retracted_by=retraction)
    if post.re in state.proxy_answers and state.proxy_answers[post.re].answer == post.id:
        return post._replace(is_proxy_answer=True)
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
    """Follow a post through its thread, to find whom it is for and what closed it.

    This works for a closed post too, which is no longer in the state. It follows the same two rules as the state.
    """
    addressees, closer = post.to, None
    for reply in thread:
        if reply.re != post.id or reply.retracted_by:
            continue
        if reply.kind == "redo":
            closer = None
        elif closes(reply, post, addressees):
            is_skip_of_cancelled = closer is not None and (closer.kind, reply.kind) == ("retraction", "skip")
            closer = reply if closer is None or is_skip_of_cancelled else closer
        elif closer is None:
            addressees = addressees_after(reply, addressees)
    return Course(addressees, closer)


def thread_root(post_id: str, parent_of: Callable[[str], str | None], roots: dict[str, str]) -> str:
    """The id of the post that began this one's thread, even if that post is not here.

    `roots` remembers the answers from call to call, so that a long thread is walked once.
    """
    walked: dict[str, int] = {}
    here = post_id
    while here not in roots:
        if here in walked:
            # Handwritten posts can name each other in a circle. Its lowest id is the root, wherever the walk began.
            roots[here] = min(list(walked)[walked[here] :])
        elif parent := parent_of(here):
            walked[here] = len(walked)
            here = parent
        else:
            roots[here] = here
    roots.update(dict.fromkeys(walked, roots[here]))
    return roots[post_id]


def threads(posts: Iterable[Post], parents: Mapping[str, str | None]) -> list[list[Post]]:
    """Group the posts into threads. They keep the order given, except that each thread's root comes first."""
    roots: dict[str, str] = {}
    found: dict[str, list[Post]] = {}
    for post in posts:
        root = thread_root(post.id, parents.get, roots)
        thread = found.setdefault(root, [])
        thread.insert(0 if post.id == root else len(thread), post)
    return list(found.values())
