"""`board reply`, `board resolve` and `board retract`: the posts that respond to another."""

import re
from collections.abc import Sequence
from contextlib import suppress

from board.actions.arguments import all_field, key_field, optional_body, recipients, required_body
from board.actions.context import Context
from board.actions.posts.addressees import trace_field, warn_about
from board.actions.posts.mailbox import mark_shown
from board.actions.posts.people import (
    asked_instead,
    how_a_person_signs,
    is_kept_for_people,
    kept_for_people,
    persons_decision,
    propose,
    require_own_name,
)
from board.document.kinds import BLOCKING, OPENING, kind_named
from board.document.model import Post
from board.document.names import addressees, is_name, may_answer
from board.document.seal import ID
from board.errors import BoardError, InvalidInput, Refused, retried
from board.state.next_action import next_action_for, resolving
from board.state.outcomes import course_of
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, path_arguments

# A shorter word, such as `ack`, starts some id by chance on a long board.
# Unlike an id, a word of four letters or more has a vowel.
_PLAIN_WORD = r"(?![b-df-hj-np-tv-xz]{4,}$)[^\d/]+"
_SHORTEST_ID = 4

# The kinds that cannot be retracted, since they did more than say something, and the command that undoes each.
_UNDONE_BY = {
    "claim": "board release {paths}",
    "renewal": "board release {paths}",
    "release": "board claim {paths}",
    "handoff": "board reply {id} TEXT",
    "taking": "board task drop {re}",
    "drop": "board task take {re}",
    "failure": "board task take {re}",
    "amendment": "board task edit {re}",
    "redo": "board task done {re}",
    "skip": "board task redo {re} WHY",
    "submission": "board task drop {re}",
    "job": "board task cancel ID...",
    "join": "board leave",
    "leave": "board join",
    "retraction": "board post TEXT",
    "redaction": "board post TEXT",
}


def reply(context: Context, post_id: str, text: str, to: Sequence[str], key: str | None) -> Post:
    """Post an answer, if the target is a question that the caller may answer, and otherwise a note."""
    me, names, fields = context.me, recipients(to), all_field(to) | key_field(key)
    # Checked before the write too, so that a bad text is refused whatever the id.
    required_body("note", text)

    def decide(tx: Transaction) -> Post:
        if earlier := context.posted_before(tx, fields):
            return earlier
        target = tx.posts.find(post_id)
        author = _answering_name(context, target)
        kind = "answer" if author else "note"
        body = required_body(kind, text)
        return context.append(
            tx,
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


def resolve(context: Context, post_ids: Sequence[str], text: str) -> list[Post]:
    """Close all of these open posts, or none. Closing one twice, with nothing more to say, gives the first closing."""
    context.require_name()
    of_tasks = _fields_of_tasks(context, post_ids)

    def decide(tx: Transaction) -> tuple[list[Post], list[Post]]:
        targets = list({post.id: post for post in map(tx.posts.find, post_ids)}.values())
        earlier = [_earlier_closing(tx, target, text) for target in targets]
        closings = [
            closing or _close(context, tx, target, text, of_tasks)
            for target, closing in zip(targets, earlier, strict=True)
        ]
        return targets, closings

    targets, closings = context.write(decide, exclusive=bool(of_tasks))
    mark_shown(context, targets)
    return closings


def _fields_of_tasks(context: Context, post_ids: Sequence[str]) -> dict[str, dict[str, str]]:
    """By id, where the work of each open task among these is. Refuses one that the caller may not just resolve."""
    tasks = []
    for post_id in post_ids:
        # The write says what is wrong with an id, and may fetch first.
        with suppress(BoardError), context.store.read() as view:
            post = view.posts.find(post_id)
            tasks += [post.id] if post.kind == "task" else []
    if not tasks:
        return {}
    from board.actions.landing.done import fields_for_resolving

    return fields_for_resolving(context, tasks)


def split_off_text(context: Context, words: Sequence[str], takes_labels: bool = False) -> tuple[list[str], str | None]:
    """The ids and the text in the words `ID... [TEXT]`. With `takes_labels`, a task's bare number is an id too."""
    context.require_name()
    has_text = len(words) > 1 and not _is_another_id(context, words[-1], words[0], takes_labels)
    start = len(words) - 1 if has_text else len(words)
    if not any(len(word.split()) > 1 for word in words):
        # Text without quotes begins at the first word that is neither an id nor a mistyped one.
        plain = (at for at in range(1, len(words) - 1) if re.fullmatch(_PLAIN_WORD, words[at]))
        start = next((at for at in plain if not _is_another_id(context, words[at], words[0], takes_labels)), start)
    ids, text = words[:start], " ".join(words[start:]) if words[start:] else None
    return [post_id for word in ids for post_id in word.strip(",").split(",")], text


def _is_another_id(context: Context, word: str, first_id: str, takes_labels: bool) -> bool:
    """Whether the last word of `resolve ID WORD` names more to close. If not, it is the text."""
    parts = word.lower().strip("`").split(",")
    if len(word.split()) != 1:
        return False
    with context.store.read() as view:
        labels = {task.label.lower() for task in view.state.tasks() if task.job} if takes_labels else ()
        if any(part in labels or part.rpartition("/")[0] in view.state.jobs for part in parts):
            return True
        if not all(re.fullmatch("[0-9a-z]+", part) and len(part) >= min(_SHORTEST_ID, len(first_id)) for part in parts):
            return False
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
    """The post that has closed the target, or None if it is open. Raises if it cannot be closed."""
    if target.kind not in OPENING:
        other = "board release" if target.kind == "claim" else f"board reply {target.id} TEXT"
        raise InvalidInput("not-open", f"{target.id} is a {target.kind}, which is not resolved. Use: {other}")
    if not target.is_closed:
        return None
    closer = course_of(target, view.posts.thread(target)).closer
    if closer and not text.strip():
        return closer
    raise InvalidInput("not-open", f"{target.id} is closed already. To add to it: board reply {target.id} TEXT")


def _close(context: Context, tx: Transaction, target: Post, text: str, of_tasks: dict[str, dict[str, str]]) -> Post:
    if target.kind == "task":
        return _close_task(context, tx, target, text, of_tasks.get(target.id))
    is_kept, caller = is_kept_for_people(context, target), context.caller
    if is_kept and not caller.addressed_as([target.author]):
        raise kept_for_people(context, target)
    # The file knows only names, so an agent closes under the one by which it may.
    names = (target.author, *(target.item.to if target.item else ()))
    author = caller.addressed_as(names) if target.people and not context.is_person else None
    marker = "unblocked" if target.kind in BLOCKING else "resolution"
    body, fields = optional_body(marker, text), trace_field(target)
    return context.append(tx, "resolution", author=author, marker=marker, body=body, re=target.id, fields=fields)


def _close_task(context: Context, tx: Transaction, target: Post, text: str, where: dict[str, str] | None) -> Post:
    from board.actions.tasks.finish import check_may_end
    from board.actions.tasks.giving_up import free_files

    assert target.item is not None
    if where is None:
        raise Refused("not-landed", f"{target.item.name} is a task. Use: board task done {target.item.name} TEXT")
    if not context.is_person:
        check_may_end(context, tx, target.item)
    work = tx.state.takings.of(target.id)
    to = (work.owner,) if work.has_owner and not context.caller.addressed_as([work.owner]) else ()
    posted = context.append(tx, "resolution", body=optional_body("resolution", text), re=target.id, to=to, fields=where)
    if work.has_owner:
        free_files(context, tx, target.item, work.owner)
    return posted


def retract(context: Context, post_id: str, why: str) -> Post:
    """Withdraw one of the caller's posts by a new one. Doing so twice returns the first retraction."""
    body = optional_body("retraction", why)
    require_own_name(context, post_id, why=body)

    def decide(tx: Transaction) -> Post:
        target = tx.posts.find(post_id)
        if persons_decision(context, tx, target) == target:
            return propose(context, tx, target, why=body)
        _check_retractable(context, target)
        if target.retracted_by:
            return tx.posts.find(target.retracted_by)
        to = _concerned(context, tx, target)
        task = _task_closed_by(tx, target)
        posted = context.append(tx, "retraction", body=body, to=to, re=target.id, fields=trace_field(target))
        if task and task in tx.state.items:
            _tell_followers(context, tx, task)
        return posted

    posted = context.write(decide)
    if posted.kind == "question":
        context.warn(asked_instead(posted))
    elif consequence := _consequence(context, posted):
        context.notify(consequence)
    warn_about(context, posted)
    return posted


def _check_retractable(context: Context, target: Post) -> None:
    me = as_option(context.me)
    if not context.caller.addressed_as([target.author]):
        other = f"board resolve {target.id}" if target.item else f"board reply {target.id} TEXT"
        raise Refused("not-yours", f"{target.id} is {target.author}'s, and only they can retract it. Use: {other}{me}")
    if target.kind == "task":
        raise InvalidInput("not-retractable", f"{target.id} is a task. Use: board task cancel {target.id}{me}")
    if target.kind in _UNDONE_BY:
        instead = _UNDONE_BY[target.kind].format(paths=path_arguments(target.paths), id=target.id, re=target.re)
        raise InvalidInput("not-retractable", f"A {target.kind} cannot be retracted. Use: {instead}{me}")


def _task_closed_by(view: View, post: Post) -> str | None:
    """The id of the task that the post has closed, if any. Refuses a closing that was undone by a redo."""
    task = view.state.item_of(post.re or "")
    if task is None or task.kind != "task" or post.kind not in ("result", "resolution"):
        return None
    if any(each.kind == "redo" and each.depth > post.depth for each in view.posts.thread(post)):
        raise InvalidInput("not-retractable", f"{task.name} was sent back since, so {post.id} no longer counts.")
    return task.id


def _tell_followers(context: Context, tx: Transaction, task_id: str) -> None:
    """Tell those who work on what follows a task that it is open again."""
    body = f"This follows {tx.state.name_of(task_id)}, whose result is retracted. Do not rely on that work."
    for follower_id, work in list(tx.state.takings.work.items()):
        if work.has_owner and task_id in tx.state.items[follower_id].needs:
            context.append(tx, "note", is_rate_limited=False, re=follower_id, to=(work.owner,), body=body)


def _concerned(context: Context, view: View, target: Post) -> tuple[str, ...]:
    """Whom to tell of a retraction: those who took a matter for closed because of the target."""
    earlier = view.posts.get(target.re) if target.re else None
    if earlier is None or earlier.kind not in OPENING or target.kind == "note":
        return ()
    names = (earlier.author, *earlier.to)
    return addressees(name for name in names if is_name(name) and not context.caller.addressed_as([name]))


@retried
def _consequence(context: Context, retraction: Post) -> str | None:
    """A notice of what the retraction has reopened or put back in force, if anything."""
    with context.store.read() as view:
        target = view.posts.get(retraction.re or "")
        earlier = view.posts.get(target.re) if target and target.re else None
    if target is None or earlier is None or target.kind == "note":
        return None
    if earlier.item:
        return f"The {earlier.kind} {earlier.item.name} is open again."
    is_in_force = earlier.kind == "decision" and earlier.line and not (earlier.superseded_by or earlier.retracted_by)
    if target.kind == "decision" and is_in_force and (earlier.expires is None or context.now() < earlier.expires):
        return f"The decision {earlier.id}, which it had superseded, is in force again."
    return None
