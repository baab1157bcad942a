"""The rule for a board in another layout, and the lines on which it replaces the other rules' findings."""

from board.importing.handkept.reading import SOURCE
from board.lint.model import Problems, Subject, rule
from board.lint.samples import handwritten
from board.wording import counted

_OTHER_LAYOUT = "## [2026-03-02] Ana → Ben: fares\nThe table is in.\n\n## [2026-03-02] Ben → Ana: fares\nThanks."


@rule(
    severity="warning",
    reason=(
        "The file has posts in a layout of its own, which reach nobody. This one finding stands for all that the rules "
        "below would say of those lines. Once the posts are adopted, an archive that holds them passes."
    ),
    remedy="that command adds them to the board as history",
    passes=handwritten("Status Updates", "Ana: The table is in."),
    fails=_OTHER_LAYOUT,
)
def unread_headers(subject: Subject) -> Problems:
    reading = subject.handkept
    if reading is None:
        return
    adopted = {post.fields.get(SOURCE) for document in subject.siblings for post in document.posts}
    if not subject.is_archive or adopted.isdisjoint(entry.key for entry in reading.entries):
        found = f"there {'is' if len(reading.unread) == 1 else 'are'} {counted(len(reading.unread), 'header')}"
        yield min(reading.unread), f"{found} in a form that board does not read, so run `board adopt {subject.path}`"


def lines_beyond_mending(subject: Subject) -> set[int]:
    """The lines whose form is not judged: those in another layout, and those of adopted posts."""
    document = subject.document
    lines = {post.line for post in document.posts if post.is_history}
    if reading := subject.handkept:
        kept = {line for post in reading.kept for line in range(post.line, post.last_line + 1)}
        lines.update(set(range(1, len(document.lines) + 1)) - kept)
    return lines
