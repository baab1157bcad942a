"""`board resolve`."""

import re
from collections.abc import Sequence

from board.actions.addressing import trace_field
from board.actions.arguments import optional_body
from board.core.context import Context
from board.core.needs import is_kept_for_people, kept_for_people
from board.core.shown import mark_shown
from board.document.kinds import BLOCKING, OPENING
from board.document.model import Post
from board.document.seal import ID
from board.errors import InvalidInput
from board.state.standing import course_of
from board.storage.boardfile.change import Change
from board.storage.boardfile.view import View

# A shorter word, such as `ack`, starts some id by chance on a long board.
_SHORTEST_ID = 4


def resolve(context: Context, post_ids: Sequence[str], text: str) -> list[Post]:
    """Close all of these open posts, or none. Closing one twice, with nothing more to say, gives the first closing."""
    context.require_name()

    def decide(change: Change) -> tuple[list[Post], list[Post]]:
        targets = list({post.id: post for post in map(change.posts.find, post_ids)}.values())
        earlier = [_earlier_closing(change, target, text) for target in targets]
        closings = [
            closing or _close(context, change, target, text) for target, closing in zip(targets, earlier, strict=True)
        ]
        return targets, closings

    targets, closings = context.write(decide)
    mark_shown(context, targets)
    return closings


def split_off_text(context: Context, words: Sequence[str]) -> tuple[list[str], str | None]:
    """The ids and the text in the words of `board resolve ID... [TEXT]`."""
    context.require_name()
    has_text = len(words) > 1 and not _is_another_id(context, words[-1], first_id=words[0])
    ids, text = (words[:-1], words[-1]) if has_text else (words, None)
    return [post_id for word in ids for post_id in word.strip(",").split(",")], text


def _is_another_id(context: Context, word: str, first_id: str) -> bool:
    """Whether the last word of `resolve ID WORD` names more to close. If not, it is the text."""
    parts = word.lower().strip("`").split(",")
    if not all(re.fullmatch("[0-9a-z]+", part) and len(part) >= min(_SHORTEST_ID, len(first_id)) for part in parts):
        return False
    with context.store.read() as view:
        if any(_names_an_opening_post(view, part) for part in parts):
            return True
    if re.fullmatch(ID, word) and not word.isalpha():
        context.notify(f"{word} is taken as the text: no question, blocker, request or error has that id.")
    return False


def _names_an_opening_post(view: View, start: str) -> bool:
    try:
        return view.posts.is_start_of_id(start) and view.posts.find(start).kind in OPENING
    except InvalidInput as error:
        return error.code == "ambiguous-id"


def _earlier_closing(view: View, target: Post, text: str) -> Post | None:
    """None if the post is open. Raises if it cannot be closed."""
    if target.kind not in OPENING:
        other = "board release" if target.kind == "claim" else f"board reply {target.id} TEXT"
        raise InvalidInput("not-open", f"{target.id} is a {target.kind}, which is not resolved. Use: {other}")
    if not target.is_closed:
        return None
    closer = course_of(target, view.posts.thread(target)).closer
    if closer and not text.strip():
        return closer
    raise InvalidInput("not-open", f"{target.id} is closed already. To add to it: board reply {target.id} TEXT")


def _close(context: Context, change: Change, target: Post, text: str) -> Post:
    is_kept, caller = is_kept_for_people(context, target), context.caller
    if is_kept and not caller.addressed_as([target.author]):
        raise kept_for_people(context, target)
    # The file knows only names, so an agent closes under the one by which it may.
    names = (target.author, *(target.item.to if target.item else ()))
    author = caller.addressed_as(names) if target.people and not context.is_person else None
    marker = "unblocked" if target.kind in BLOCKING else "resolution"
    body, fields = optional_body(marker, text), trace_field(target)
    return context.append(change, "resolution", author=author, marker=marker, body=body, re=target.id, fields=fields)
