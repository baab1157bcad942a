"""One screen of `watch`, fitted to a window. Users' text goes in as `Text`, never as markup."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from board.document.text import printable
from board.views.live.panels import AGENTS, CLAIMS, LATEST, NEEDS_YOU, OPEN, QUEUES, Panel, Row, Screen
from board.views.terminal import kind_style, names_text

# Widths, in characters.
_TWO_COLUMNS_FROM = 150
_KINDS_SHOWN_FROM = 64
_GUTTER = 4
_CELL_GAP = "  "
_NAMES_CUT_FROM = 8
_LEAST_TEXT_WIDTH = 4
_INDENT = "   "

# Heights, in lines. Below the first, every text is cut to one line. From the second on, open posts get two.
_WRAPPING_FROM = 14
_OPEN_POSTS_WRAP_FROM = 30
# The height of a screen that is printed once.
_STILL_HEIGHT = 50
_LINES_FOR_EACH_WARNING = 5
# There are blank lines between panels if that leaves room for so many rows of each.
_ROWS_BEFORE_SPACING = 3

_URGENT = (NEEDS_YOU,)
# An urgent panel gets so many lines for a text, and so many rows for each one that another panel gets.
_URGENT_LINES = 2
_URGENT_TURNS = 3

_TITLE_STYLES = {
    NEEDS_YOU: "bold reverse yellow",
    OPEN: "bold yellow",
    CLAIMS: "bold blue",
    QUEUES: "bold magenta",
    AGENTS: "bold green",
}


class _Widths(NamedTuple):
    """The widths of the cells in a panel's rows. A cell of width 0 is left out."""

    tag: int
    name: int
    kind: int
    whole: int


class _Table(NamedTuple):
    """A panel with its rows drawn, each as one or more lines."""

    panel: Panel
    rows: list[list[Text]]

    @property
    def is_urgent(self) -> bool:
        return self.panel.title in _URGENT


def still_screen(screen: Screen) -> str:
    """The screen as text to print once."""
    console = Console()
    with console.capture() as captured:
        console.print(Text("\n").join(screen_lines(console, screen, _STILL_HEIGHT)), soft_wrap=True, end="")
    return captured.get()


def live_rows(console: Console, rows: Sequence[Row], width: int) -> list[list[Text]]:
    """Draw each row as its lines. A need ends with the key for its step."""
    widths, drawn = _widths(rows, width), []
    for row in rows:
        lines = _row(console, row, widths, _URGENT_LINES if row.need else 1)
        if row.step:
            step = Text.assemble(("space", "bold"), f" {row.step}", style="yellow")
            lines[-1].rstrip()
            room = width - step.cell_len
            if lines[-1].cell_len + len(_CELL_GAP) > room:
                lines.append(Text())
            lines[-1] = _fitted(lines[-1], max(1, room)).append_text(step)
        drawn.append([_fitted(line, width) for line in lines])
    return drawn


def screen_lines(console: Console, screen: Screen, height: int) -> list[Text]:
    """Draw the screen in at most `height` lines, none wider than the console."""
    # The last column stays free: terminals disagree on the width of some characters, and would wrap.
    width = max(1, console.width - 1)
    warnings = [Text(warning, "yellow") for warning in screen.warnings[: height // _LINES_FOR_EACH_WARNING]]
    body = _body(console, screen, width=width, height=height - 1 - len(warnings))
    lines = [title_line(screen, width), *body, *warnings]
    fitted = [_fitted(line, width) for line in lines[:height]]
    for line in fitted:
        line.rstrip()
    return fitted


def title_line(screen: Screen, width: int) -> Text:
    title = Text.assemble(("board", "dim"), (f" {screen.title}", "bold"))
    line = _fitted(title, max(1, width - cell_len(screen.clock)))
    return line.append(screen.clock, "dim")


def keys_text(lines: Sequence[str], width: int) -> Text:
    """Draw lines such as `a answer, q quit`. None breaks between a key and its meaning."""
    drawn = []
    for keys in lines:
        drawn.append(Text())
        for key, _, meaning in (each.partition(" ") for each in keys.split(", ") if each):
            if drawn[-1].cell_len + len(f"{key} {meaning}") > width:
                drawn[-1].rstrip()
                drawn.append(Text())
            drawn[-1].append(key, "bold").append(f" {meaning}", "dim").append("  ")
        drawn[-1].rstrip()
    return Text("\n").join(drawn)


def heading_line(panel: Panel, shown: int, width: int) -> Text:
    """A panel's heading, such as `Open 3 of 7 · note ─────`."""
    title = panel.title
    style = "bold"
    if panel.rows:
        style = _TITLE_STYLES.get(panel.title, "bold")
        if panel.title in _URGENT:
            # These are in reverse video, which needs a margin.
            title = f" {title} "
    heading = Text.assemble((title, style))
    if shown < panel.total:
        heading.append(f" {shown} of {panel.total}")
    elif panel.total:
        heading.append(f" {panel.total}")
    if panel.note:
        heading.append(f" · {panel.note}")
    heading.append(" ")
    return heading.append("─" * (width - heading.cell_len), "dim")


def _body(console: Console, screen: Screen, *, width: int, height: int) -> list[Text]:
    panels = screen.panels
    if console.width >= _TWO_COLUMNS_FROM and len(panels) > 1 and panels[-1].title == LATEST:
        return _two_columns(console, panels, width=width, height=height)
    return _column(console, panels, width=width, height=height)


def _two_columns(console: Console, panels: Sequence[Panel], *, width: int, height: int) -> list[Text]:
    """Draw the last panel on the right, and all others on the left."""
    *left_panels, right_panel = panels
    right_width = (width - _GUTTER) // 2
    left_width = width - _GUTTER - right_width
    left = _column(console, left_panels, width=left_width, height=height)
    # The first headings of both columns stand on one line.
    left_starts_blank = bool(left) and not left[0].plain
    right = _column(console, [right_panel], width=right_width, height=height, is_spaced=left_starts_blank)
    return [
        Text.assemble(_fitted(left_line, left_width + _GUTTER), right_line)
        for left_line, right_line in zip_longest(left, right, fillvalue=Text())
    ]


def _column(
    console: Console, panels: Sequence[Panel], *, width: int, height: int, is_spaced: bool | None = None
) -> list[Text]:
    """Draw the panels one below the other.

    With `is_spaced`, a blank line stands above each heading. By default it does if there is room.
    """
    tables = []
    for panel in panels:
        most_lines = _most_lines_for_a_text(panel, height, is_alone=len(panels) == 1)
        rows = panel.rows[:height]
        widths = _widths(rows, width)
        tables.append(_Table(panel, [_still_row(console, row, widths, most_lines) for row in rows]))
    if is_spaced is None:
        is_spaced = height >= _height_when_spaced(tables)

    lines = []
    counts = _share_out(tables, height, heading_lines=2 if is_spaced else 1)
    for index, count in counts.items():
        if is_spaced:
            lines.append(Text())
        lines.append(heading_line(tables[index].panel, count, width))
        for row_lines in tables[index].rows[:count]:
            lines += row_lines
    return lines


def _most_lines_for_a_text(panel: Panel, height: int, *, is_alone: bool) -> int:
    if height < _WRAPPING_FROM:
        return 1
    if panel.title in _URGENT:
        return _URGENT_LINES
    if is_alone or (panel.title == OPEN and height >= _OPEN_POSTS_WRAP_FROM):
        return 2
    return 1


def _height_when_spaced(tables: Sequence[_Table]) -> int:
    """The height needed to give each panel a blank line, its heading and its first few rows."""
    height = 0
    for table in tables:
        height += 2 + sum(len(row) for row in table.rows[:_ROWS_BEFORE_SPACING])
    return height


def _share_out(tables: Sequence[_Table], room: int, *, heading_lines: int) -> dict[int, int]:
    """Share `room` lines among the tables: by the index of each whose heading fits, how many of its rows do."""
    counts = {}
    # First the headings. That of an urgent panel comes only together with its first row.
    for index, table in enumerate(tables):
        first_rows = table.rows[:1] if table.is_urgent else []
        needed = heading_lines + sum(len(row) for row in first_rows)
        if needed <= room:
            room -= needed
            counts[index] = len(first_rows)

    # Then the panels take turns to add a row. In each round, the urgent ones get further turns.
    turns = list(counts)
    urgent = [index for index in counts if tables[index].is_urgent]
    for _ in range(_URGENT_TURNS - 1):
        turns += urgent
    rounds = max((len(table.rows) for table in tables), default=0)
    for _ in range(rounds):
        for index in turns:
            rows = tables[index].rows
            shown = counts[index]
            if shown < len(rows) and len(rows[shown]) <= room:
                room -= len(rows[shown])
                counts[index] += 1
    return counts


def _widths(rows: Sequence[Row], width: int) -> _Widths:
    """The widths of the cells for these rows.

    Each cell is as wide as its content, and the text gets the rest. Names get at most two sevenths of the width.
    """
    tag = _widest([row.tag for row in rows])
    name = min(_widest([row.name for row in rows]), max(_NAMES_CUT_FROM, width * 2 // 7))
    kind = _widest([row.kind for row in rows]) if width >= _KINDS_SHOWN_FROM else 0
    return _Widths(tag=tag, name=name, kind=kind, whole=width)


def _widest(texts: Sequence[str]) -> int:
    return max(map(cell_len, texts), default=0)


def _still_row(console: Console, row: Row, widths: _Widths, most_lines: int) -> list[Text]:
    """A row for a reader without keys. A need ends with its command."""
    lines = _row(console, row, widths, most_lines)
    if row.need and most_lines == 1:
        return lines[:1]
    if row.need and row.need.command:
        lines.append(Text(f"{_INDENT}↳ {printable(row.need.command)}", "dim"))
    return lines


def _row(console: Console, row: Row, widths: _Widths, most_lines: int) -> list[Text]:
    """The row's own line, then the rest of its text and what stands below it."""
    if row.need:
        # Needs are too unlike for columns.
        widths = _widths([row], widths.whole)
    first_line = _cells_before_text(row, widths)
    indent = first_line.cell_len
    # The text has the first call on the room.
    room = widths.whole - indent
    remark = Text(_CELL_GAP + row.remark if row.remark else "", "bold red" if row.is_urgent else "dim")
    remark.truncate(max(room - cell_len(row.text), room * 2 // 5, 1), overflow="ellipsis")
    text_width = max(_LEAST_TEXT_WIDTH, room - remark.cell_len)
    # A task is known by the start of its title, and its matter needs the lines more.
    first_text, *more_text = _wrapped(console, row.text, text_width, 1 if row.tag and row.below else most_lines)
    lines = [first_line.append_text(_fitted(Text(first_text), text_width)).append_text(remark)]
    lines += [_fitted(Text(" " * indent + text), indent + text_width) for text in more_text]
    margin = _INDENT if row.need else " " * (widths.tag + len(_INDENT))
    for line in row.below:
        wrapped = _wrapped(console, line, max(_LEAST_TEXT_WIDTH, widths.whole - len(margin)), most_lines)
        lines += [Text(margin + text) for text in wrapped]
    return lines


def _cells_before_text(row: Row, widths: _Widths) -> Text:
    cells = [
        (Text(row.tag, "bold" if row.need else "dim"), widths.tag),
        (names_text(row.name), widths.name),
        (Text(row.kind, kind_style(row.kind)), widths.kind),
    ]
    line = Text(" ")
    for cell, width in cells:
        if width:
            line.append_text(_fitted(cell, width))
            line.append(_CELL_GAP)
    return line


def _wrapped(console: Console, text: str, width: int, most_lines: int) -> list[str]:
    """Wrap the text into at most `most_lines`. The last line holds all that is left, for the caller to cut."""
    if most_lines == 1 or cell_len(text) <= width:
        return [text]
    lines = [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]
    if len(lines) <= most_lines:
        return lines
    last = most_lines - 1
    return [*lines[:last], " ".join(lines[last:])]


def _fitted(text: Text, width: int) -> Text:
    """A copy that is cut or padded to the width."""
    fitted = Text().append_text(text)
    fitted.rstrip()
    fitted.truncate(width, overflow="ellipsis", pad=True)
    return fitted
