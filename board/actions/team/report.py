"""`board report`: the whole story of a board or an archive, and where its page is kept."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from board.actions.context import Context
from board.actions.team.needs import local_facts
from board.actions.team.presence import agents
from board.actions.waiting import all_waits
from board.document.kinds import SECTIONS
from board.document.markers import MARKERS
from board.document.model import Post
from board.document.names import HUMAN
from board.document.parse import Document
from board.document.redaction import ids_redacted_by, redact, redacted_ids, unredacted
from board.document.title import project_of
from board.errors import Interrupted, InvalidInput, Unavailable
from board.state import timeline
from board.state.claims import Claim, in_force
from board.state.decisions import Decision, decision_log, terms_of
from board.state.job_tasks import JobTasks, job_tasks
from board.state.needs import Local, Need, Reader, needs_of
from board.state.open_now import by_urgency
from board.state.outcomes import threads, with_outcome
from board.state.plan import Plan
from board.state.replay import Replay
from board.state.task import task_of
from board.state.timeline import FileHistory, file_histories
from board.state.waits import deadlocks, posted_waits
from board.store import archives, files
from board.store.gitignore import ignore_private_files
from board.store.links import check_links
from board.store.permissions import mode_for_copies
from board.store.place import SIDECAR, Place
from board.store.repair import repair_bytes
from board.store.snapshot import HEADERS_ADDED

_PRIVATE_FILES = ("lock", "sync", "tmp", SIDECAR, f"{SIDECAR}-wal", f"{SIDECAR}-shm")


class Report(NamedTuple):
    """A board as of `time`: now if it `is_live`, and otherwise the time of its newest post."""

    project: str
    source: str
    is_live: bool
    time: datetime
    # What needs a person, and every open post that is no task.
    needs: list[Need]
    open_posts: list[Post]
    claims: list[Claim]
    decisions: list[Decision]
    threads: list[list[Post]]
    moments: dict[str, timeline.Moment]
    held: list[timeline.Stretch]
    waits: list[timeline.Stretch]
    jobs: list[JobTasks]
    files: list[FileHistory]
    humans: list[str]
    # What a command needs in order to find this board, as ` --board PATH`.
    option: str


def make_report(context: Context, file: str | None = None) -> Report:
    """Gather the report on the board, or on the archive in `file`."""
    place = context.place
    source = place.file if file is None else os.path.join(place.cwd, os.path.expanduser(file))
    is_live = os.path.realpath(source) == place.file
    replay = _replayed(context, source, is_live)
    now = context.now()
    moments = timeline.moments(replay.posts, now)
    if moments and not is_live:
        now = max(moment.time for moment in moments.values())
    items = by_urgency(replay.state.open_items(now))
    claims, _ = in_force(replay.state.claims.values(), now, place.folds_case)
    if is_live:
        with context.store.read() as view:
            local = local_facts(context, view, agents(context, view), deadlocks(all_waits(context, view)))
    else:
        local = Local(deadlocks=deadlocks(posted_waits(replay.state, now)))
    handed_in = {replay.state.takings.of(task_id).taking for task_id in local.submitted}
    plan = Plan(replay.state, now, claims, place.folds_case, handed_in)
    posts = [with_outcome(post, replay.state) for post in replay.posts]
    responses: dict[str | None, list[Post]] = {}
    for post in posts:
        responses.setdefault(post.re, []).append(post)
    by_id = {post.id: post for post in posts}
    held = timeline.claim_stretches(replay, moments, now)
    humans = context.settings.humans
    # The page is for a person, even if an agent makes it.
    reader = Reader((context.caller.name if context.is_person else None) or HUMAN, humans)
    tasks = [task_of(post, responses.get(post.id, ()), replay.state, plan) for post in posts if post.kind == "task"]
    return Report(
        project=project_of(replay.document),
        source=source,
        is_live=is_live,
        time=datetime.fromtimestamp(now, _zone_of(replay.posts)),
        needs=needs_of(replay.state, now, reader, local),
        open_posts=[by_id[item.id]._replace(to=item.to) for item in items],
        claims=claims,
        decisions=decision_log(terms_of(replay.posts), replay.state, now),
        threads=threads(posts, _parents(replay)),
        moments=moments,
        held=held,
        waits=timeline.wait_stretches(replay, moments, now),
        jobs=job_tasks(replay.state, tasks, plan.progress()),
        files=file_histories(held, place.folds_case),
        humans=humans,
        option=local.option,
    )


def save_page(context: Context, found: Report, page: str, output: str | None = None) -> str:
    """Write a report's rendered `page`, never over a board or an archive. Returns its path."""
    place = context.place
    is_private = output is None and found.is_live and place.is_in_agent_folder
    if output is None:
        stem = os.path.splitext(os.path.basename(found.source))[0]
        output = place.beside("html") if is_private else f"{stem}.report.html"
    path = os.path.normpath(os.path.join(place.cwd, os.path.expanduser(output)))
    check_links(path)
    _refuse_to_overwrite(place, found.source, path)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if is_private:
            ignore_private_files(place)
        _write_page(
            path,
            page.encode(errors="replace"),
            mode=mode_for_copies(place) if found.is_live else _mode_of(found.source),
        )
    except OSError as error:
        advice = "Make room, or name another file with --output."
        raise Unavailable("unwritable", f"Cannot write {place.shown(path)}: {error.strerror}. {advice}") from None
    return path


def _write_page(path: str, data: bytes, mode: int | None) -> None:
    """Write all of the page or nothing, so that a full disk leaves the last report as it was."""
    if os.path.exists(path) and not os.path.isfile(path):
        # A device or a pipe is written to, and never replaced.
        with open(path, "wb") as file:
            file.write(data)
        return
    # It holds every post, so it is no easier to read than the board, nor than the page that it replaces.
    mode = (mode or 0o600) & (_mode_of(path) or 0o666)
    files.replace(os.path.realpath(path), data, mode=mode)


def _mode_of(path: str) -> int | None:
    return os.stat(path).st_mode & 0o666 | 0o600 if os.path.isfile(path) else None


def _parents(replay: Replay) -> dict[str, str]:
    """By id, the post under which each is shown. A renewal names none, and goes under the claim that it renews."""
    parents = {post.id: claim for claim, trail in replay.trails.items() for post in trail if post.kind == "renewal"}
    return parents | {post.id: post.re for post in replay.posts if post.re}


def _zone_of(posts: Sequence[Post]) -> tzinfo | None:
    """The page's time zone. To agree with the file, it is the newest sealed post's, or else the first one found."""
    sealed_newest_first = [post for post in reversed(posts) if post.sealed]
    return next((post.time.tzinfo for post in (*sealed_newest_first, *posts) if post.time), UTC)


def _replayed(context: Context, source: str, is_live: bool) -> Replay:
    """Read and replay the file, without any redacted text. The live board is taken as it will be once repaired."""
    if is_live:
        with context.store.read() as view:
            repaired = repair_bytes(view, context.place, files.read_if_there(source))
        document, assumed = repaired.document, repaired.assumed
        if set(repaired.repairs) - {HEADERS_ADDED}:
            context.notify("The file has lost posts or was overwritten; the report has them. Run: board lint --fix")
    else:
        document, assumed = _read_archive(context.place, source), {}
    redacted = redacted_ids(document) | _redacted_elsewhere(context, source, is_live)
    if unredacted(document, redacted):
        document = Document(redact(document, redacted))
    return Replay(document, assumed)


def _read_archive(place: Place, path: str) -> Document:
    archives.refuse_if_too_large(path)
    document = archives.parse(path, files.read(path))
    has_sections = any(section.name in SECTIONS for section in document.sections)
    if not (document.posts or document.format_lines or has_sections):
        advice = "Name an archive, or leave FILE out for the live board."
        raise InvalidInput("not-a-board", f"{place.shown(path)} is not a board. {advice}")
    return document


def _redacted_elsewhere(context: Context, source: str, is_live: bool) -> set[str]:
    """The ids that the board or other archives have redacted. A file that came back from git can hold their text."""
    found: set[str] = set()
    if not is_live:
        found |= _redacted_on_board(context)
    for path in archives.archive_paths(context.place):
        if path == source:
            continue
        with suppress(Unavailable):
            data = files.read(path)
            if MARKERS["redaction"].encode() in data:
                found |= redacted_ids(archives.parse(path, data))
    return found


def _redacted_on_board(context: Context) -> set[str]:
    try:
        with context.store.read() as view:
            return ids_redacted_by(view.posts.redactions())
    except Interrupted:
        raise
    except Unavailable:
        return set()


def _refuse_to_overwrite(place: Place, source: str, path: str) -> None:
    kept = [place.file, source, *map(place.beside, _PRIVATE_FILES), *archives.archive_paths(place)]
    real = os.path.realpath(path)
    is_linked = os.path.exists(path) and any(os.path.exists(each) and os.path.samefile(each, path) for each in kept)
    if is_linked or real in kept or real.lower().endswith(".md"):
        advice = "Name another, such as --output report.html"
        raise InvalidInput("bad-output", f"{place.shown(path)} is markdown, or one of the board's own files. {advice}")
