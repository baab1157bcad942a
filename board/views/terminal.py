"""`status` and `read` on a terminal. Users' text goes in as `Text`, never as markup."""

from zlib import crc32

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from board.actions.page import Page
from board.actions.team.status import Status
from board.document.kinds import kind_named
from board.document.model import Post
from board.document.names import NO_NAME, name_key
from board.document.text import printable
from board.views.posts import action_on, addressees_of, how_to_respond, kind_of, outdated_by, readers_of, text_of
from board.views.status import Part, short_parts

_NAME_COLOURS = ("cyan", "magenta", "green", "blue", "bright_cyan", "bright_magenta", "bright_blue")
_TITLE_COLOURS = {"Needs you": "yellow", "Deadlocks": "red", "Blockers": "red", "Questions": "yellow", "Claims": "blue"}
# Colours for the states and activities that are shown in a kind's column.
_OTHER_COLOURS = {
    "done": "green",
    "working": "green",
    "waiting": "cyan",
    "idle": "yellow",
    "failed": "red",
    "ready": "green",
    "taken": "cyan",
    "submitted": "cyan",
}
# The most width for each column: the id, the names, the text and the remark.
_WIDEST = (None, 28, None, 28)


def print_status(status: Status, whole: bool) -> None:
    console = Console()
    parts, notes = short_parts(status, whole)
    for part in parts:
        console.print(Text(part.title, f"bold {_TITLE_COLOURS.get(part.title, '')}"))
        if not any(row.below for row in part.rows):
            console.print(Padding(_table(part), (0, 0, 1, 2), expand=False))
            continue
        for row in part.rows:
            console.print(Padding(_table(Part("", [row])), (0, 0, 0, 2), expand=False))
            for line in row.below:
                # Not wrapped, so that a command can be copied.
                console.print(Text(f"    {line}", "dim" if line.startswith("↳") else ""), soft_wrap=True)
        console.print()
    for note in notes:
        console.print(Text(note, "green" if note.startswith("Nothing") else "dim"))


def print_page(page: Page, width: int | None, more: str, reader: str | None) -> None:
    console = Console()
    if page.omitted:
        console.print(Text(f"… {page.omitted} more: {more}\n", "dim"))
    for post in page.posts:
        body = Text(text_of(post, width), "dim" if outdated_by(post) else "", overflow="fold")
        if readers := readers_of(post):
            body.append(f"\n{readers}", "dim")
        if action := action_on(post, reader):
            body.append(f"\nrespond: {how_to_respond(action, reader)}", "dim")
        console.print(head_text(post))
        console.print(Padding(body, (0, 0, 1, 2), expand=False))


def head_text(post: Post) -> Text:
    head = Text.assemble((printable(post.author) or NO_NAME, _name_style(post.author)))
    if to := addressees_of(post):
        head.append(f" → {printable(', '.join(to))}")
    head.append(f"  {printable(kind_of(post))}", kind_style("done" if post.done else post.kind))
    time = f"{post.time:%Y-%m-%d %H:%M}" if post.time and not post.is_history else printable(post.written_time)
    return head.append(f"  {time}".rstrip() + f"  {post.id}", "dim")


def names_text(names: str) -> Text:
    """An author, with the addressees if an arrow follows."""
    author, arrow, to = names.partition(" → ")
    return Text.assemble((author, _name_style(author)), (arrow, "dim"), to)


def kind_style(kind: str) -> str:
    return _OTHER_COLOURS.get(kind) or kind_named(kind).colour


def _name_style(name: str) -> str:
    """The style for an agent's name, which has the same colour in every view."""
    return "bold " + _NAME_COLOURS[crc32(name_key(name).encode()) % len(_NAME_COLOURS)]


def _table(part: Part) -> Table:
    table = Table.grid(padding=(0, 2))
    used = [column for column in range(len(_WIDEST)) if any(row[column] for row in part.rows)]
    for column in used:
        table.add_column(no_wrap=column == 0, overflow="fold", max_width=_WIDEST[column])
    for row in part.rows:
        cells = (Text(row.id, "dim"), names_text(row.who), Text(row.what), Text(row.remark, "dim"))
        table.add_row(*(cells[column] for column in used))
    return table
