"""One frame of `watch`, fitted to a window. Users' text goes in as `Text`, never as markup."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from board.cli.terminal import kind_style, names_text
from board.display.watch import AGENTS, CLAIMS, DEADLOCKS, LATEST, NEEDS_YOU, OPEN, QUEUES, Panel, Row, Screen

_TWO_COLUMNS_FROM = 150
_GUTTER = 4
# A narrower column leaves out the kinds, and a shorter window cuts every text to one line.
_NARROW = 64
_SHORT = 14
_TALL = 30
_URGENT = (NEEDS_YOU, DEADLOCKS)
_TITLE_STYLES = {
    NEEDS_YOU: "bold reverse yellow",
    DEADLOCKS: "bold reverse red",
    OPEN: "bold yellow",
    CLAIMS: "bold blue",
    QUEUES: "bold magenta",
    AGENTS: "bold green",
}


class _Widths(NamedTuple):
    """Of a panel's columns. One of width 0 is left out."""

    tag: int
    name: int
    kind: int
    text: int
    remark: int


def frame(console: Console, screen: Screen, height: int) -> list[Text]:
    """At most `height` lines, none wider than the console."""
    # The last column stays free: terminals disagree on the width of some characters, and would wrap.
    width = max(1, console.width - 1)
    title = Text.assemble(("board", "dim"), (f" {screen.title}", "bold"))
    top = _fitted(title, max(1, width - cell_len(screen.clock))).append(screen.clock, "dim")
    bottom = [Text(warning, "yellow") for warning in screen.warnings[: height // 5]]
    room = height - 1 - len(bottom)
    if screen.trouble:
        body = [Text(), *Text(screen.trouble, "yellow").wrap(console, width, overflow="fold")]
    elif console.width >= _TWO_COLUMNS_FROM and screen.panels[1:] and screen.panels[-1].title == LATEST:
        half = (width - _GUTTER) // 2
        left = _column(console, screen.panels[:-1], width - _GUTTER - half, room)
        right = _column(console, screen.panels[-1:], half, room, is_airy=not left[0] if left else False)
        pairs = zip_longest(left, right, fillvalue=Text())
        body = [Text.assemble(_fitted(one, width - half), other) for one, other in pairs]
    else:
        body = _column(console, screen.panels, width, room)
    lines = [_fitted(line, width) for line in (top, *body, *bottom)][:height]
    for line in lines:
        line.rstrip()
    return lines


def _column(
    console: Console, panels: Sequence[Panel], width: int, height: int, is_airy: bool | None = None
) -> list[Text]:
    """With `is_airy`, a blank line stands above each heading. By default, if there is room."""
    tables = []
    for panel in panels:
        is_roomy = len(panels) == 1 or (panel.title == OPEN and height >= _TALL)
        most_lines = 1 if height < _SHORT else 3 if panel.title in _URGENT else 1 + is_roomy
        rows = panel.rows[:height]
        widths = _widths(rows, width)
        tables.append([_row(console, row, widths, most_lines) for row in rows])
    if is_airy is None:
        needed = sum(len(row) for table in tables for row in table[:3])
        is_airy = height >= 2 * len(panels) + needed
    lines = []
    for panel, table, count in zip(panels, tables, _shares(panels, tables, height, 1 + is_airy), strict=True):
        if count is not None:
            lines += [*[Text()] * is_airy, _heading(panel, count, width)]
            lines += [line for row in table[:count] for line in row]
    return lines


def _shares(
    panels: Sequence[Panel], tables: Sequence[list[list[Text]]], room: int, heading_lines: int
) -> list[int | None]:
    """How many rows each panel shows, or None if not even its heading fits. They take turns; urgent ones get three."""
    counts: list[int | None] = [None] * len(panels)
    for at, table in enumerate(tables):
        first = len(table[0]) if table and panels[at].title in _URGENT else 0
        if heading_lines + first <= room:
            room -= heading_lines + first
            counts[at] = int(bool(first))
    turns = list(range(len(panels)))
    turns += [at for at, panel in enumerate(panels) if panel.title in _URGENT] * 2
    for at in turns * max(map(len, tables), default=0):
        count = counts[at]
        if count is not None and count < len(tables[at]) and len(tables[at][count]) <= room:
            room -= len(tables[at][count])
            counts[at] = count + 1
    return counts


def _heading(panel: Panel, shown: int, width: int) -> Text:
    if panel.title in _URGENT and panel.rows:
        heading = Text.assemble((f" {panel.title} ", _TITLE_STYLES[panel.title]))
    else:
        heading = Text.assemble((panel.title, "bold" if not panel.rows else _TITLE_STYLES.get(panel.title, "bold")))
    count = f"{shown} of {panel.total}" if shown < panel.total else str(panel.total or "")
    heading.append(f" {count}" * bool(count) + f" · {panel.note}" * bool(panel.note) + " ")
    return heading.append("─" * (width - heading.cell_len), "dim")


def _widths(rows: Sequence[Row], width: int) -> _Widths:
    def widest(field: str) -> int:
        return max((cell_len(getattr(row, field)) for row in rows), default=0)

    tag, name, remark = widest("tag"), min(widest("name"), max(8, width * 2 // 7)), widest("remark")
    kind = widest("kind") if width >= _NARROW else 0
    taken = sum(each + 2 for each in (tag, name, kind, remark) if each)
    return _Widths(tag, name, kind, max(4, width - 1 - taken), remark)


def _row(console: Console, row: Row, widths: _Widths, most_lines: int) -> list[Text]:
    start = Text(" ")
    cells = (Text(row.tag, "dim"), names_text(row.name), Text(row.kind, kind_style(row.kind)))
    for cell, width in zip(cells, widths, strict=False):
        if width:
            start.append_text(_fitted(cell, width)).append("  ")
    indent = " " * start.cell_len
    first, *more = _wrapped(console, row.text, widths.text, most_lines)
    start.append_text(_fitted(Text(first), widths.text))
    start.append(f"  {row.remark:>{widths.remark}}", "bold red" if row.is_urgent else "dim")
    lines = [start, *(_fitted(Text(indent + line), len(indent) + widths.text) for line in more)]
    if row.hint and most_lines > 1:
        # Further left if need be, since a command that is cut cannot be pasted.
        spare = len(indent) + widths.text + widths.remark - cell_len(row.hint)
        lines.append(Text(" " * max(1, min(len(indent), spare)) + f"↳ {row.hint}", "dim"))
    return lines


def _wrapped(console: Console, text: str, width: int, most_lines: int) -> list[str]:
    """The last line holds all that is left, for the caller to cut."""
    if most_lines == 1 or cell_len(text) <= width:
        return [text]
    lines = [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]
    return [*lines[: most_lines - 1], " ".join(lines[most_lines - 1 :])] if lines[most_lines:] else lines


def _fitted(text: Text, width: int) -> Text:
    """Cut or padded to the width."""
    fitted = Text().append_text(text)
    fitted.rstrip()
    fitted.truncate(width, overflow="ellipsis", pad=True)
    return fitted
