"""The item that a post opens, and what an amendment makes of a task."""

import re
from typing import Any

from board.document.headline import enough_to_answer, headline
from board.document.model import FOR_PERSON, PLANNED, TASK, Item, Post
from board.document.names import HUMAN, name_key
from board.state.holdings import claimed_paths

GIST_WIDTH = 100
# What an amendment's `assigned` says of a task that is no longer for anyone in particular. No name can be this.
ANYONE = "*"
_TUPLES = [Item._fields.index(name) for name in ("to", "needs", "paths", "in_full", "people")]
_MENTION_OF_HUMAN = rf"(?i)(?<![\w.`/])@{HUMAN}\b(?![-/]|\.\w)"


def mentions_human(text: str) -> bool:
    return "@" in text and re.search(_MENTION_OF_HUMAN, text) is not None


def item_opened_by(post: Post) -> Item:
    is_task = post.kind == "task"
    gist_of_it = headline(post._replace(body=title_of(post.body)) if is_task else post, GIST_WIDTH)
    names_person = FOR_PERSON in post.fields or HUMAN in map(name_key, post.to)
    needs_human = names_person or mentions_human(post.body)
    is_cut = needs_human and post.kind == "question" and gist_of_it != post.body
    job, _, label = post.fields.get(TASK, "").rpartition("/") if is_task else ("", "", "")
    return Item(
        id=post.id,
        kind=post.kind,
        author=post.author,
        to=post.to,
        gist=gist_of_it,
        expires=post.expires,
        needs=tuple(post.listed("needs") or post.listed("after")),
        is_retryable="retryable" in post.fields,
        has_form="form" in post.fields,
        needs_human=needs_human,
        is_persons_question=names_person and post.kind == "question",
        in_full=enough_to_answer(post) if is_cut else (),
        paths=tuple(claimed_paths(post)) if is_task else (),
        priority=number_in(post, "priority"),
        people=post.people,
        job=job,
        label=label or post.fields.get("label", ""),
        place=number_in(post, PLANNED),
        reviews=post.fields.get("reviews", ""),
        depth=post.depth if is_task and post.sealed else 0,
    )


def amended(task: Item, amendment: Post) -> Item:
    """The task with the amendment's changes. Dependencies are added and taken away, and all else is replaced."""
    fields, dropped = amendment.fields, set(amendment.listed("not_needs"))
    needs = dict.fromkeys(need for need in (*task.needs, *amendment.listed("needs")) if need not in dropped)
    reviews = fields.get("reviews", task.reviews)
    task = task._replace(needs=tuple(needs), reviews=reviews if reviews in needs else "")
    if amendment.body:
        gist = headline(amendment._replace(body=title_of(amendment.body)), GIST_WIDTH)
        task = task._replace(gist=gist, reworded_by=amendment.id)
    if amendment.paths or "no_paths" in fields:
        task = task._replace(paths=amendment.paths)
    if "priority" in fields:
        task = task._replace(priority=number_in(amendment, "priority"))
    if "assigned" in fields:
        to = tuple(name for name in fields["assigned"].split(", ") if name != ANYONE)
        task = task._replace(to=to, needs_human=HUMAN in map(name_key, to) or "assigned_to_person" in fields)
    return task


def title_of(text: str) -> str:
    return text.partition("\n")[0].strip()


def number_in(post: Post, field: str) -> int:
    """The whole number that a field holds, or else 0."""
    value = post.fields.get(field, "")
    return int(value) if value and re.fullmatch(r"-?[0-9]{1,9}", value) else 0


def item_from_json(row: list[Any]) -> Item:
    """Rebuild an item, whose tuples JSON has turned into lists."""
    row = list(row)
    for place in _TUPLES:
        row[place] = tuple(row[place])
    row[-1] = tuple(map(tuple, row[-1]))
    return Item._make(row)
