"""Posts as compact plain text. A post's later lines are indented, so that none can pass for another post."""

from collections.abc import Sequence
from contextvars import ContextVar

from board.actions.page import SHOWN_BODY, Page
from board.document.model import TASK, Post
from board.document.names import NO_NAME
from board.document.text import printable
from board.state.next_action import NextAction, next_action_for
from board.wording import as_option, listed

# Where a list of posts cuts a long body.
LISTED_BODY = 300
_DETAILS = (
    *("job", "topic", "type", "code", "verdict", "due", "confidence"),
    *("after", "not-after", "assigned", "priority", "branch", "landed", "commit", "check", "aside"),
)
_ON_VERDICTS = "The other verdicts are 'ISSUES FOUND' and 'NEED HELP'. TEXT gives test results, issues and questions."
# ` --board PATH`, while a command runs that was given one.
BOARD_OPTION = ContextVar("board_option", default="")


def to_paste(words: str, reader: str | None = None) -> str:
    """The command `board WORDS`, as the reader has to give it in order to reach this board."""
    return f"board {words}{as_option(reader)}{BOARD_OPTION.get()}"


def who(author: str, to: Sequence[str]) -> str:
    author = author or NO_NAME
    return f"{author} → {listed(to)}" if to else author


def name_of(post: Post) -> str:
    """What to call the post: `JOB/LABEL` for a job's task, and otherwise its id."""
    return post.fields.get(TASK, post.id) if post.kind == "task" else post.id


def addressees_of(post: Post) -> Sequence[str]:
    return (*post.to, "all") if post.is_to_all else post.to


def outdated_by(post: Post) -> str:
    """Words that say that the post no longer counts, or none."""
    if post.retracted_by:
        return f"retracted by {post.retracted_by}"
    return f"superseded by {post.superseded_by}" if post.superseded_by else ""


def readers_of(post: Post) -> str:
    """Words that say who has been shown the post, or none if that was not asked for."""
    if post.shown_to is None:
        return ""
    return printable(f"shown here to {listed(post.shown_to, 12) or 'nobody yet'}")


def kind_of(post: Post) -> str:
    """The kind, with all that the header says besides who and when, and with what has become of the post."""
    parts = ["done" if post.done else post.kind]
    if post.re:
        parts.append(f"re {post.fields.get(TASK, post.re)}")
    if post.until:
        parts.append(f"until {post.until:%H:%M}")
    parts += [f"{name}={post.fields[name]}" for name in _DETAILS if name in post.fields]
    if "retryable" in post.fields:
        parts.append("retryable")
    if outdated := outdated_by(post):
        parts.append(outdated)
    elif post.is_closed:
        parts.append("closed")
    if post.item and post.item.to != post.to:
        parts.append(f"now for {listed(post.item.to)}")
    if post.is_typed_in_file:
        parts.append("(typed in the file)")
    if post.is_proxy_answer:
        parts.append(f"(by the agent {post.author}, not by a person)")
    if post.invalid:
        parts.append("invalid")
    return " ".join(parts)


def text_of(post: Post, width: int | None) -> str:
    """Paths, body and payload, cut to `width` with a pointer to the rest."""
    # A handwritten post has its paths in its body.
    paths = listed(post.paths, 5 if width else len(post.paths)) if post.sealed else ""
    text = " — ".join(filter(None, (paths, post.body)))
    if post.payload_text:
        text += f"\n{post.payload_text}"
    if width and len(text) > width:
        text = f"{text[:width].rstrip()}… (all of it: {to_paste(f'read {name_of(post)}')})"
    return printable(text)


def _time_of(post: Post) -> str:
    """The post's time as it is shown. An adopted post may be from another year, and shows only what its source knew."""
    if post.is_history:
        return post.written_time
    return f"{post.time:%m-%d %H:%M}" if post.time else ""


def post_text(post: Post, width: int | None = None) -> str:
    time = f"{_time_of(post)} ".lstrip()
    head = printable(
        f"{name_of(post)} {time}{who(post.author, addressees_of(post))} {kind_of(post)}".replace("\n", " ")
    )
    text = text_of(post, width).replace("\n", "\n  ")
    return f"{head}: {text}" if text else head


def action_on(post: Post, reader: str | None) -> NextAction | None:
    return next_action_for(reader, post.item) if reader and post.item else None


def command_for(action: NextAction, reader: str | None) -> str:
    """The command for the action, on one line and ready to paste."""
    verdict = " --verdict 'ALL PASSING'" if action.needs_verdict else ""
    return f"{action.command}{as_option(reader)}{verdict}{BOARD_OPTION.get()}"


def how_to_respond(action: NextAction, reader: str | None) -> str:
    command = command_for(action, reader)
    return f"{command}\n  {_ON_VERDICTS}" if action.needs_verdict else command


def page_text(page: Page, width: int | None, more: str, reader: str | None = None) -> str:
    """A page of posts as text.

    `more` is the command that shows what was left out. With a `reader`, says how to respond.
    """
    lines = []
    told: list[NextAction] = []
    for post in page.posts:
        lines.append(post_text(post, width))
        if readers := readers_of(post):
            lines.append(f"↳ {readers}")
        action = action_on(post, reader)
        if action and not _goes_without_saying(action, told):
            if action.kind == "taking" and sum(each.kind == "task" for each in page.posts) > 1:
                # Everyone who is offered these would otherwise go for the first.
                lines.append(f"↳ to take one of these tasks: {to_paste('task next', reader)}")
            else:
                lines.append(f"↳ respond: {how_to_respond(action, reader)}")
            told.append(action)
    if page.omitted:
        lines.append(f"… {page.omitted} more: {more}")
    return "\n".join(lines)


def inbox_text(page: Page, reader: str, whole: bool = False) -> str:
    more = f"{to_paste('inbox', reader)} (--all for every one)"
    return page_text(page, None if whole else SHOWN_BODY, more, reader) or "Nothing new."


def receipt(post: Post) -> str:
    """What a command says about the post it made."""
    if post.kind == "claim":
        return printable(f"Claimed {listed(post.paths)} until {post.until:%H:%M:%S} ({post.id})")
    if post.kind == "release":
        done = f"Handed {listed(post.paths)} to {post.to[0]}" if post.to else f"Released {listed(post.paths)}"
        return printable(f"{done} ({post.id})")
    changed = f". Changed: {listed(post.paths, 3)}" if post.kind == "leave" and post.paths else ""
    return printable(f"Posted {post.kind} {post.id}{changed}")


def _goes_without_saying(action: NextAction, told: Sequence[NextAction]) -> bool:
    """Whether the actions already told make it needless to spell out this one.

    A request and its handoff have one action, and one example shows how to answer every question.
    """
    return action in told or (
        action.kind in ("answer", "taking") and any(earlier.kind == action.kind for earlier in told)
    )
