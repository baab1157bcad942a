"""Whom a post is for: whose inbox it belongs in, and whether it is a note to self or a person's to close."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from board.document.kinds import ASKING, Heard, kind_named
from board.document.model import Post
from board.document.names import is_person, means_everyone, name_key
from board.state.items import mentions_human

# A name cannot hold a `*`, so neither this address nor a topic's can be mistaken for an agent's.
EVERYONE = "*"
# The text of a `leave` that gives paths and says nothing else.
ONLY_CHANGED = "changed"
# An `@` and up to four words, since a name may have spaces. Not in `x@y.org`, `npm/@scope` or after a backtick.
_MENTION = r"(?<![\w.`/])@(\w[\w.-]{0,63}(?: \w[\w.-]{0,63}){0,3})"
# `Ana: …`, `Ana, Ben: …` or `Ana, …` at the start of a line or a sentence.
_SALUTATION = (
    r"(?m)(?:^|(?<=[.!?] ))\*{0,2}"
    r"(\w(?>(?:[\w &-]|, (?=[\w &,-]{1,80}:)){0,160}))"  # a comma goes on with the list if a colon ends that
    r"\*{0,2}([:,])\*{0,2}\s"
)
_MAX_MENTIONS = 64
_MAX_WORDS_IN_NAME = 4
# How many characters of a body are searched for salutations.
_SEARCHED = 2000


def topic_address(topic: str) -> str:
    return EVERYONE + name_key(topic)


def audience(post: Post, thread: Iterable[str], known: Container[str]) -> set[str]:
    """The addresses that get the post: keys of names, topic addresses and `EVERYONE`.

    `thread` has the keys of the names already in the post's thread, and `known` those of all who have posted.
    """
    if kind_named(post.kind).heard is Heard.BY_NOBODY_AT_ALL:
        return set()
    addresses = {name_key(name) for name in post.to}
    if post.kind in ("amendment", "rejection"):
        # Its text is a task's or a program's, and names nobody.
        return addresses - {name_key(post.author)}
    addresses.update(thread)
    if _is_for_everyone(post):
        addresses.add(EVERYONE)
    if "topic" in post.fields:
        addresses.add(topic_address(post.fields["topic"]))
    if "@" in post.body:
        for mention in re.findall(_MENTION, post.body)[:_MAX_MENTIONS]:
            addresses.update(_mentioned(mention, known))
    if not post.paths and (":" in post.body or "," in post.body):
        addresses.update(_saluted(post.body[:_SEARCHED], known))
    addresses.discard(name_key(post.author))
    return addresses


def is_note_to_self(post: Post) -> bool:
    """Whether the post is one that its author should find again on coming back."""
    if post.kind == "leave":
        return post.body not in ("", ONLY_CHANGED)
    return (
        bool(post.to)
        and not post.paths
        and post.kind not in ("task", "handoff", "history", "redo", "drop", "amendment")
        and name_key(post.author) in map(name_key, post.to)
    )


def is_persons_to_close(kind: str, to: Sequence[str], body: str, humans: list[str]) -> bool:
    """Whether a post with these parts is a question or a request for a person."""
    names_person = any(is_person(name, humans) for name in to)
    return kind in ASKING and (names_person or (kind == "question" and mentions_human(body)))


def _is_for_everyone(post: Post) -> bool:
    heard = kind_named(post.kind).heard
    if post.is_to_all or heard is Heard.BY_ALL:
        return True
    # A person has no progress to report, so their status is meant to be heard.
    is_persons_status = post.kind == "status" and not post.re and post.is_by_person
    return not post.to and (heard is Heard.BY_ALL_IF_UNADDRESSED or is_persons_status)


def _mentioned(mention: str, known: Container[str]) -> list[str]:
    """The addresses that the words after an `@` may mean.

    `@UI Dev please` could name UI, UI Dev or "UI Dev please". The longest known name rules out the shorter ones.
    Longer ones stay, since they may belong to someone who has not posted yet.
    """
    words = mention.split(" ")
    keys = [name_key(" ".join(words[:count]).rstrip(".")) for count in range(1, len(words) + 1)]
    if means_everyone(keys[0]) and not any(key in known for key in keys):
        return [EVERYONE]
    longest_known = max((index for index, key in enumerate(keys) if key in known), default=0)
    return keys[longest_known:]


def _saluted(text: str, known: Container[str]) -> Iterator[str]:
    """The addresses that salutations such as `Ana: …` name.

    Before a colon, any few words may name someone yet to post. Before a comma, only a known name counts.
    """
    for salutation, sign in re.findall(_SALUTATION, text)[:_MAX_MENTIONS]:
        for name in re.split(", | and | & ", salutation):
            key = name_key(name)
            if key in ("all", "everyone", "everybody"):
                yield EVERYONE
            elif key in known or (sign == ":" and len(key.split()) <= _MAX_WORDS_IN_NAME):
                yield key
