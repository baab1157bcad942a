"""Checking typed messages against their schemas. Those that fail become dead letters."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from board.document.model import MAX_BODY_BYTES, Post
from board.document.secrets import refuse_secrets
from board.document.text import gist, printable_json
from board.errors import InvalidInput
from board.store.permissions import make_folders
from board.store.place import Place
from board.store.sidecar.inbox import DeadLetter
from board.store.store import Store, View

if TYPE_CHECKING:
    from board.store.schemas import Schemas

# A longer payload is indented, for those who read the file.
_LONGEST_ON_ONE_LINE = 100


class JsonText(str):
    """A payload that has not been parsed yet, so that a malformed one can be kept as a dead letter."""


def checked_payload(store: Store, type_: str | None, payload: Any) -> tuple[dict[str, str], str | None]:
    """The field that pins the schema's version, and the payload as it will stand in the post."""
    if type_ is None and payload is None:
        return {}, None
    if type_ is None or payload is None:
        raise InvalidInput("bad-usage", "--type and --payload go together.")
    schemas = _schemas(store.place)
    pinned = schemas.pinned(type_)
    text = _written(schemas.read_payload(payload) if isinstance(payload, JsonText) else payload)
    schemas.check(pinned, json.loads(text))
    return {"type": pinned}, printable_json(text)


def fault_in(store: Store, post: Post) -> str | None:
    """Why a typed message on the board is invalid on this machine. None for any other post."""
    return _schemas(store.place).fault_in(post) if "type" in post.fields else None


@contextmanager
def kept_if_rejected(store: Store, sender: str, message: dict[str, Any]) -> Iterator[None]:
    """Keep the message as a dead letter if the block rejects it with `InvalidInput`."""
    try:
        yield
    except InvalidInput as error:
        if error.code in ("too-large", "secret"):
            raise
        # Neither the letter nor a complaint about one of its values may repeat a secret.
        with suppress(RecursionError):
            refuse_secrets(repr(message))
        with suppress(OSError):
            make_folders(os.path.dirname(store.place.file))
        letter = DeadLetter(store.time(), sender, message.get("type"), error.message, message, post=None)
        with store.sidecar.update() as records:
            records.inbox.add_dead_letter(letter)
        raise InvalidInput(error.code, f"{error.message} It is kept in `board dead-letters`.") from None


def set_aside_invalid(store: Store, view: View, posts: Sequence[Post]) -> list[str]:
    """Make dead letters of the invalid messages among these posts, and return their ids.

    One whose schema has come since is valid again.
    """
    invalid = []
    for post in posts:
        if "type" not in post.fields:
            continue
        fault = None if _is_redacted(view, post) else fault_in(store, post)
        if fault is None:
            view.inbox.remove_dead_letters(post.id)
            continue
        letter = DeadLetter(store.time(), post.author, post.fields["type"], fault, post.to_json(), post.id)
        view.inbox.add_dead_letter(letter)
        invalid.append(post.id)
    return invalid


def check_arrivals(store: Store, view: View, after_seq: int = 0) -> None:
    """Set aside the invalid ones among the messages that arrived on this machine after the copy `after_seq`."""
    set_aside_invalid(store, view, view.posts.typed_since(after_seq))


def _is_redacted(view: View, post: Post) -> bool:
    return post.payload_text is None and any(each.kind == "redaction" for each in view.posts.thread(post))


def _written(payload: Any) -> str:
    """The payload as JSON text. Raises `InvalidInput` if it is no JSON, or too large."""
    try:
        text = json.dumps(payload, ensure_ascii=False, allow_nan=False)
        if len(text) > _LONGEST_ON_ONE_LINE:
            text = json.dumps(payload, ensure_ascii=False, indent=2)
        size = len(text.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput("invalid-payload", f"The payload is not JSON: {gist(str(error), 200)}.") from None
    if size > MAX_BODY_BYTES:
        raise InvalidInput("too-large", "A payload holds at most 64 KiB. Commit the data and send its path.")
    return text


@lru_cache(maxsize=8)
def _schemas(place: Place) -> Schemas:
    # jsonschema is slow to import, and plain posts never need it.
    from board.store.schemas import Schemas

    return Schemas(place)
