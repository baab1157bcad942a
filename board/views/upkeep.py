"""What `board lint` and `board adopt` found, as text."""

from collections import Counter

from board.actions.upkeep.adopt import Adoption
from board.document.model import Post
from board.document.names import NO_NAME
from board.document.text import gist, printable
from board.lint.findings import Finding, LintReport
from board.views.posts import to_paste
from board.wording import counted, listed

# Limits for `board lint`.
_MOST_FINDINGS = 40
_MOST_FILES = 20

# Limits for `board adopt`.
_MOST_AUTHORS = 12
_MOST_SKIPPED = 8
_SKIPPED_WIDTH = 70


def lint_text(report: LintReport, for_github: bool, whole: bool) -> str:
    if not (report.files or report.findings):
        return "Found nothing to check."
    # Errors first: both a reader and GitHub stop after so many.
    findings = sorted(report.findings, key=lambda finding: finding.severity != "error")
    errors = sum(finding.severity == "error" for finding in findings)
    shown = findings if whole or for_github else findings[:_MOST_FINDINGS]
    lines = [_annotation(finding) if for_github else _finding_line(finding) for finding in shown]
    if len(shown) < len(findings):
        lines.append(f"… {len(findings) - len(shown)} more: add --all")
    if report.fixed:
        lines.append(_one_line(f"Fixed {listed(report.fixed)}."))
    counts = f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}" if findings else "clean"
    files = listed(report.files, len(report.files) if whole else _MOST_FILES)
    return "\n".join([*lines, _one_line(f"Checked {files or 'no files'}: {counts}.")])


def _finding_line(finding: Finding) -> str:
    return _one_line(f"{finding.file}:{finding.line}: {finding.rule}: {finding.message} ({finding.severity})")


def _annotation(finding: Finding) -> str:
    """The finding as an annotation for GitHub Actions."""
    file = _escaped(finding.file).replace(":", "%3A").replace(",", "%2C")
    return f"::{finding.severity} file={file},line={finding.line},title={finding.rule}::{_escaped(finding.message)}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def adoption_text(adoption: Adoption, is_dry: bool, archive: str | None) -> str:
    """What `board adopt` did or would do. `archive` is the path to show for the file as it was."""
    before = f" Adopted before: {counted(adoption.adopted_before, 'post')}." if adoption.adopted_before else ""
    if not adoption.posts:
        lines = [f"Nothing new to adopt.{before}"]
    else:
        verb = "Would adopt" if is_dry else "Adopted"
        lines = [f"{verb} {counted(len(adoption.posts), 'post')} as history{_period(adoption.posts)}.{before}"]
        lines.append(_authors(adoption.posts))
    lines += _skipped(adoption)
    if archive:
        lines.append(f"The file as it was is now {archive}.")
    if adoption.posts and not is_dry:
        lines.append(f"To read them: {to_paste('read --kind history')}")
    return printable("\n".join(lines))


def _period(posts: list[Post]) -> str:
    days = sorted({post.time.date() for post in posts if post.time})
    undated = sum(post.time is None for post in posts)
    period = f", from {days[0]} to {days[-1]}" if len(days) > 1 else f", from {days[0]}" if days else ""
    return f"{period} ({undated} without a full date)" if undated else period


def _authors(posts: list[Post]) -> str:
    counts = Counter(post.author or NO_NAME for post in posts)
    return f"By: {listed([f'{name} {count}' for name, count in counts.most_common()], _MOST_AUTHORS)}"


def _skipped(adoption: Adoption) -> list[str]:
    """Report the lines that were taken for no post, by the first line of each run of them."""
    numbers = {each.line for each in adoption.skipped}
    starts = [each for each in adoption.skipped if numbers.isdisjoint((each.line - 1, each.line - 2))]
    if not starts:
        return []
    lines = [f"Took {counted(len(numbers), 'line')} for no post, starting at:"]
    lines += [f"  line {each.line}: {gist(each.text, _SKIPPED_WIDTH)}" for each in starts[:_MOST_SKIPPED]]
    if len(starts) > _MOST_SKIPPED:
        lines.append(f"  … and {len(starts) - _MOST_SKIPPED} more places. --json lists every line.")
    return lines
