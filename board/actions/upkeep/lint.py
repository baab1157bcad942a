"""`board lint`: gathering the files and what is known of their past, and running the rules on them."""

from collections.abc import Mapping, Sequence
from functools import partial

from board.actions import check_in
from board.actions.context import Context
from board.actions.upkeep import lint_sources
from board.actions.upkeep.lint_fix import fix_file
from board.actions.upkeep.lint_sources import Source, as_known, handwritten_posts_gone, parsed, readable_archives
from board.document.parse import Document
from board.document.text import NotText
from board.errors import InvalidInput, Unavailable
from board.lint import runner
from board.lint.findings import Finding, LintReport
from board.lint.model import Known, Subject, intact_texts, known_posts
from board.store import files
from board.store.commit_pause import announce_commit, is_run_by_pre_commit
from board.store.payloads import fault_in
from board.store.repair import missing
from board.store.sidecar.posts import ARCHIVED, Copy
from board.store.sidecar.records import Records
from board.store.stale_save import handwritten_lost, is_stale
from board.store.write import repair_if_needed
from board.wording import path_arguments

_INTO_CI = (
    "To get the board into CI, commit it (`board init --track`) or lint the sync branch (`--ref origin/agent-board`)."
)


def lint(
    context: Context,
    paths: Sequence[str],
    *,
    strict: bool,
    complete: bool,
    against: str | None,
    fix: bool,
    ref: str | None,
) -> LintReport:
    place = context.place
    runner.check_rule_names(context.settings.rules)
    if ref is not None and (paths or fix):
        raise InvalidInput("bad-usage", "--ref checks a commit, so it goes with neither files nor --fix.")
    if is_run_by_pre_commit():
        announce_commit(context.store)
    if ref is None and not paths:
        _see_to_missing_file(context, fix)
    sources = lint_sources.from_disk(place, paths) if ref is None else lint_sources.from_commit(place, ref)
    if not paths and all(source.is_archive for source in sources):
        where = ref or place.shown(place.board)
        # The default board is git-ignored, so a checkout may well lack it. One that was asked for must be there.
        is_asked_for = ref is not None or not place.is_main_board or place.git_dir is None
        if complete or (is_asked_for and not sources):
            raise Unavailable("no-board", f"There is no board to check at {where}. {_INTO_CI}")
        checked = "so only archives were checked" if sources else "and no archive"
        context.notify(f"Saw no live board at {where}, {checked}. {_INTO_CI}")
    earlier = {} if against is None else _earlier_posts(context, against, sources, are_named=bool(paths))

    fixed = []
    if fix:
        archives = readable_archives(place)
        for source in sources:
            if fix_file(context, source, earlier.get(source.name, []), archives):
                fixed.append(source.name)
        sources = lint_sources.from_disk(place, paths)

    # A post may have moved from a named file into an archive that was not named.
    unnamed = readable_archives(place) if paths and earlier else []
    findings = _check(context, sources, earlier, unnamed, complete)
    ok = not any(strict or finding.severity == "error" for finding in findings)
    if is_run_by_pre_commit():
        return LintReport(findings, [source.name for source in sources], ok, fixed)
    # The upkeep comes afterwards, so that a renewal cannot repair the damage before lint has seen it.
    with check_in.around_command(context, fetch=False):
        return LintReport(findings, [source.name for source in sources], ok, fixed)


def _see_to_missing_file(context: Context, fix: bool) -> None:
    if context.store.exists() or not context.store.has_board():
        return
    if not fix:
        gone = f"{context.place.shown(context.place.board)} has gone while it is in use."
        raise Unavailable("no-board", f"{gone} To restore it: board lint --fix | to start afresh: board init --fresh")
    repair_if_needed(context.store)


def _earlier_posts(context: Context, revision: str, sources: list[Source], are_named: bool) -> dict[str, list[Known]]:
    """The posts at a revision, by the name that their file has now."""
    read = lint_sources.same_at_revision if are_named else lint_sources.all_at_revision
    old_files = read(context.place, revision, sources)
    if not old_files:
        context.notify(f"{revision} holds no board or archive, so there was nothing to compare with. {_INTO_CI}")
    documents = {name: parsed(data) for name, data in old_files.items()}
    return {name: known_posts(document) for name, document in documents.items() if document}


def _check(
    context: Context,
    sources: Sequence[Source],
    earlier: Mapping[str, list[Known]],
    unnamed: Sequence[Document],
    complete: bool,
) -> list[Finding]:
    findings = []
    checked: list[tuple[Source, Document]] = []
    for source in sources:
        try:
            checked.append((source, Document(source.data)))
        except NotText as error:
            findings.append(runner.unreadable(error, source.name))
    all_documents = [*(document for _, document in checked), *unnamed]
    # A file that has gone since the revision is checked as an empty archive, so that its posts are missed.
    names = {source.name for source in sources}
    checked += [(Source(name, "", b"", is_archive=True), Document(b"")) for name in earlier if name not in names]

    for source, document in checked:
        before = earlier.get(source.name, [])
        subject = Subject(
            document=document,
            now=context.now(),
            path=path_arguments([source.name]),
            is_archive=source.is_archive,
            complete=complete and not source.is_archive,
            stale_after=context.settings.stale_after,
            fold_case=context.place.folds_case,
            originals=intact_texts(before),
            earlier=before,
            siblings=[other for other in all_documents if other is not document],
            payload_fault=partial(fault_in, context.store),
        )
        # pre-commit has put the staged board in the file's place, and that rightly lacks the later posts.
        if source.is_live_board(context.place) and not is_run_by_pre_commit():
            with context.store.sidecar.read() as records:
                _add_what_sidecar_knows(context, subject, records)
        findings += runner.lint(subject, source.name, context.settings.rules)
    return findings


def _add_what_sidecar_knows(context: Context, subject: Subject, records: Records) -> None:
    document, known = subject.document, records.copies.everything()
    absent = missing(context.place, document, known, records.last_seen.format_comment())
    handwritten = (
        handwritten_lost(records, document, known, absent.lost) if is_stale(records, document, absent.lost) else []
    )
    lost = _still_lost(context, document, [*absent.lost, *handwritten])
    subject.lost = [as_known(copy) for copy in lost]
    subject.is_stale_generation = absent.is_stale_generation
    if not absent.is_stale_generation:
        unarchived = [copy for copy in known.values() if copy.presence != ARCHIVED and copy.id not in absent.archived]
        subject.gone = handwritten_posts_gone(document, [copy for copy in unarchived if copy not in handwritten])
    # The overwrite that brought redacted text back may also have taken the redaction away.
    subject.redacted.update(copy.re for copy in lost if copy.kind == "redaction" and copy.re)
    as_last_seen = [as_known(known[post.id]) for post in subject.changed if post.id in known]
    subject.originals = {**subject.originals, **intact_texts(as_last_seen), **records.copies.originals()}


def _still_lost(context: Context, document: Document, lost: list[Copy]) -> list[Copy]:
    """The lost posts that the file still lacks. One made after lint read the file is in the sidecar, but not lost."""
    if not lost or not context.store.exists():
        return lost
    data = files.read(context.place.file)
    newer = None if data == document.data else parsed(data)
    return [copy for copy in lost if newer is None or copy.id not in newer.by_id]
