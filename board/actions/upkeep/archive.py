"""`board archive` and `board init`: ending one generation of the board, and starting the next."""

import os
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from datetime import datetime

from board.actions.context import Context
from board.actions.landing.unmerged import unmerged_jobs
from board.document.edit import Editor, carried, is_tidy
from board.document.format_comment import write_summary
from board.document.kinds import CLAIMS, HOME, SECTIONS, STATUS
from board.document.model import MAX_BOARD_BYTES, UNSEEN, FormatComment, Post, Span
from board.document.names import name_key
from board.document.parse import Document
from board.document.secrets import refuse_secrets
from board.document.text import gist
from board.document.title import project_of
from board.errors import Unfinished
from board.git.run import Git
from board.state.claims import in_force
from board.state.decisions import decisions_in_force, terms_of
from board.state.model import State
from board.state.open_now import summary_lines
from board.state.replay import Replay
from board.store import archives, files
from board.store.blank import blank_board
from board.store.gitignore import stop_ignoring_board
from board.store.permissions import make_folders, mode_for_copies
from board.store.place import is_same_content
from board.store.transaction import Transaction
from board.store.write import create_board, write
from board.wording import quoted

_LISTED_OPEN = 20


def archive(context: Context, carry: bool) -> str:
    """Copy the board into the archive folder and start the next one. Returns the archive's path."""
    state = State()

    def choose(tx: Transaction, old: Replay) -> list[Post]:
        nonlocal state
        state = old.state
        if not carry:
            _refuse_if_open(old, context.now())
        refuse_if_edited(tx)
        if carry:
            return _to_carry(old, context.now())
        return ready_to_carry(old, _with_farewells(old, _decisions(old, context.now())))

    path = start_next_generation(context, choose)
    assert path is not None
    for each in unmerged_jobs(context, state):
        context.warn(each.describe())
    return path


def init(context: Context, project: str | None, track: bool, fresh: bool = False) -> bool:
    """Start a board, and return whether it is new. One that exists is left as it is, or with `fresh` archived."""
    refuse_secrets(project or "")
    is_new = fresh or not context.store.has_board()
    if fresh:
        if path := _start_afresh(context, project):
            context.notify(f"Archived the board that was there to {context.place.shown(path)}")
    elif not context.store.exists():
        create_board(context.store, project)
    if track:
        _track(context)
    return is_new


def start_next_generation(
    context: Context,
    choose: Callable[[Transaction, Replay], list[Post]],
    *,
    is_fresh: bool = False,
    project: str | None = None,
    begin: Callable[[Transaction], None] | None = None,
) -> str | None:
    """Archive the board and start the next one. Returns the archive's path, if there was a board.

    `choose` gives the posts to carry, or refuses. `begin` may post on the next board, in the same write.
    """
    place, store = context.place, context.store
    written: list[str] = []

    def decide(tx: Transaction) -> str | None:
        # An earlier try, which an editor's save cut short, must not leave its copy behind.
        _remove(written)
        if tx.is_changed:
            # This very write has started the board.
            return None
        tx.check_writable()
        old = Replay(Document(bytes(tx.data)))
        kept, time = choose(tx, old), store.time()
        path = archives.free_name(place, time.date())
        next_board = _next_board(old.document, kept, os.path.basename(path), time, project)
        make_folders(place.archive_folder)
        files.replace(path, _with_whole_checklists(old), place.beside("tmp"), mode=mode_for_copies(place))
        written.append(path)
        tx.rewrite(next_board, archived=old.document.by_id)
        if begin:
            begin(tx)
        return path

    before = store.version()
    try:
        path = write(store, decide, create=is_fresh, project=project, any_size=True, restores_any=is_fresh)
    except Exception:
        if is_same_content(store.version() or "", before or ""):
            _remove(written)
        raise
    if context.syncer:
        context.syncer.push_or_keep()
    return path


def _with_whole_checklists(old: Replay) -> bytes:
    """The board's bytes, with every task in its summary."""
    document, lines = old.document, summary_lines(old.state, is_whole=True)
    if document.summary is None or not is_tidy(document) or lines == summary_lines(old.state):
        return document.data
    editor = Editor(document)
    editor.replace(Span(document.summary.line + 1, document.summary.last_line), write_summary(lines))
    return editor.result()


def _remove(paths: list[str]) -> None:
    while paths:
        with suppress(OSError):
            os.unlink(paths.pop())


def _refuse_if_open(replay: Replay, now: float) -> None:
    items = replay.state.open_items(now, with_tasks=True)
    claims, _ = in_force(replay.state.claims.values(), now)
    still_open = [f"{item.kind} {item.name} by {item.author} ({gist(item.gist, 50)})" for item in items]
    still_open += [f"claim {claim.id} by {claim.holder} ({gist(', '.join(claim.paths), 50)})" for claim in claims]
    if not still_open:
        return
    shown = "; ".join(still_open[:_LISTED_OPEN])
    if len(still_open) > _LISTED_OPEN:
        shown += f"; and {len(still_open) - _LISTED_OPEN} more"
    raise Unfinished("open-items", f"Still open: {shown}. Close them, or run: board archive --carry")


def refuse_if_edited(tx: Transaction) -> None:
    """Refuse to archive edited posts, whose originals would be lost.

    A board over the size limit cannot be fixed, though, and must still be archived.
    """
    edited = tx.copies.edited_ids()
    if edited and len(tx.data) <= MAX_BOARD_BYTES:
        ids = ", ".join(edited[:5])
        raise Unfinished("edited-posts", f"Posts were edited ({ids}). Before archiving, run: board lint --fix")


def _next_board(old: Document, kept: list[Post], archive_name: str, time: datetime, project: str | None) -> Document:
    heads = [post for post in kept if post.sealed]
    if not any(post.carried for post in heads) and len(heads) == sum(post.sealed for post in old.posts):
        # The whole chain comes along, so its newest posts stand for the rest.
        heads = old.heads
    comment = FormatComment(
        generation=old.format_comment.generation + 1,
        continues=archive_name,
        heads=tuple(post.id for post in heads),
    )
    editor = Editor(blank_board(project or project_of(old), time, comment))
    for post in kept:
        editor.append(_heading_for(post, old.sections[post.section].name), carried(post, old.lines_of(post)))
    return Document(editor.result())


def _heading_for(post: Post, old_heading: str) -> str:
    """The section for a carried post.

    A misplaced handwritten post goes to its kind's, unless its place says what it acts on, as for claims and notes.
    """
    is_placed_for_a_reason = post.sealed or HOME.get(post.kind) in (None, CLAIMS)
    if old_heading in SECTIONS and is_placed_for_a_reason:
        return old_heading
    return HOME.get(post.kind, STATUS)


def _to_carry(replay: Replay, now: float) -> list[Post]:
    """What is open or in force, with the posts that made it what it is now, in the order of the file."""
    state = replay.state
    items = state.open_items(now, with_tasks=True)
    in_effect = [item.id for item in items]
    # Whoever takes a task is shown how its dependencies ended, and one that was cancelled must keep it waiting.
    in_effect += [need for item in items if item.can_be_taken for need in item.needs]
    # A job stays whole until it is finished, or adding its plan again would bring back what is done.
    jobs = {item.job for item in items if item.job}
    in_effect += [task.id for task in state.tasks() if task.job in jobs]
    in_effect += [post_id for job in state.jobs.values() if job.name in jobs for post_id in job.posts]
    # Whoever takes a task is also shown what was said of it.
    tasks = {item.id for item in items if item.kind == "task"}
    in_effect += [post.id for post in replay.posts if post.re in tasks and post.kind == "note"]
    in_effect += [claim.id for claim in state.claims.values() if claim.is_live(now)]
    in_effect += state.asks_behind_leases(now)
    in_effect += _decisions(replay, now)
    last_words = {post.author: post for post in replay.posts if post.kind in ("join", "leave")}
    in_effect += [post.id for post in last_words.values() if "topics" in post.fields]
    return ready_to_carry(replay, _with_farewells(replay, in_effect))


def _with_farewells(replay: Replay, ids: Iterable[str]) -> set[str]:
    chosen = _with_their_causes(replay, ids)
    return chosen | _with_their_causes(replay, _farewells(replay, chosen))


def ready_to_carry(replay: Replay, chosen: Container[str]) -> list[Post]:
    """The posts with these ids, in the order of the file."""
    as_meant = {post.id: post for post in replay.posts}
    next_depth = max((post.depth for post in replay.posts if post.depth != UNSEEN), default=0) + 1
    posts = [as_meant[post.id] for post in replay.document.posts if post.id in chosen]
    return [post if post.sealed else _with_fixed_depth(replay, post, next_depth) for post in posts]


def _decisions(replay: Replay, now: float) -> list[str]:
    return decisions_in_force(terms_of(replay.posts), replay.state, now)


def _farewells(replay: Replay, chosen: set[str]) -> list[str]:
    """The `leave` of each agent who has left and whose posts are carried, or those would show the agent as present."""
    authors = {name_key(post.author) for post in replay.posts if post.id in chosen}
    last_posts = {name_key(post.author): post for post in replay.posts}
    return [post.id for author, post in last_posts.items() if author in authors and post.kind == "leave"]


def _with_their_causes(replay: Replay, ids: Iterable[str]) -> set[str]:
    """These ids, those of the posts that changed or corrected them, and so on. Of renewals only the last counts."""
    redactions = {post.re: post.id for post in replay.posts if post.kind == "redaction"}
    chosen: set[str] = set()
    pending = list(ids)
    while pending:
        post_id = pending.pop()
        if post_id in chosen:
            continue
        chosen.add(post_id)
        trail = replay.trails.get(post_id, [])
        renewals = [post.id for post in trail if post.kind == "renewal"]
        # A renewal does not bring back a task whose lease has run out, so all of a task's are needed.
        needed = renewals if post_id in replay.state.takings.work else renewals[-1:]
        pending += [post.id for post in trail if post.kind != "renewal"] + needed
        pending += [later[post_id] for later in (redactions, replay.state.corrections.retractions) if post_id in later]
    return chosen


def _with_fixed_depth(replay: Replay, handwritten: Post, next_depth: int) -> Post:
    """The handwritten post with a depth for its carried tag, since the sealed post that recorded it stays behind."""
    claim = replay.state.claims.get(handwritten.id)
    depth = claim.depth if claim else handwritten.depth
    return handwritten._replace(depth=min(depth, next_depth))


def _start_afresh(context: Context, project: str | None) -> str | None:
    """Archive whatever is there, open or not, and carry nothing. Returns the archive's path, if there was a board."""
    return start_next_generation(context, lambda tx, old: [], is_fresh=True, project=project)


def _track(context: Context) -> None:
    """Stop git from ignoring the board."""
    place, folder = context.place, os.path.dirname(context.place.file)
    try:
        stop_ignoring_board(place)
    except OSError as error:
        raise files.unwritable(folder, error) from None
    if place.git_dir and Git(place.root).optional("check-ignore", place.file):
        context.notify(f"Git still ignores the board. To see by which rule: git check-ignore -v {quoted(place.file)}")
    if place.worktree != place.root:
        context.notify(f"The board is in the main worktree, so commit it from there: {place.root}")
