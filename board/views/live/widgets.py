"""The list of panels, whose selection stays on its row while they change, and the thread beside it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import ClassVar, NamedTuple

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from board.document.model import Post
from board.document.text import code_spans, printable
from board.views.live.panels import Panel, Row
from board.views.live.screen import heading_line, live_rows
from board.views.terminal import head_text


class _Place(NamedTuple):
    panel: str
    number: int
    row: Row


class Rows(OptionList):
    """The panels as one list, in which the reader selects a row."""

    # With priority, so that a move acts before the key that follows it.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "cursor_down", priority=True),
        Binding("up,k", "cursor_up", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._panels: Sequence[Panel] = ()
        # For each option, its row. None for a heading.
        self._places: list[_Place | None] = []
        # For each option, the line on which it starts.
        self._starts: list[int] = []
        self._drawn: object = None

    @property
    def selected(self) -> Row | None:
        place = self._selected_place()
        return place.row if place else None

    def show(self, panels: Sequence[Panel], *, keeps_selected: bool = True) -> None:
        """Draw the panels. A selected row that has left its panel stays, unless the reader's own action removed it."""
        chosen, width = self._selected_place(), self.scrollable_content_region.width
        self._panels = panels
        if chosen and keeps_selected:
            panels = _with_row(panels, chosen, earlier=self._places)
        if (panels, width) == self._drawn or not width:
            return
        self._drawn = (panels, width)
        old_index, old_scroll = self.highlighted or 0, self.scroll_y
        old_start = self._starts[old_index] if self._starts else 0
        self.set_options(self._options_for(panels, width))
        index = self._index_after(chosen, old_index)
        self.highlighted = index
        # This keeps the selection at its height where it can.
        moved = self._starts[index] - old_start if index else 0
        self.scroll_to(y=old_scroll + moved if old_scroll else 0, animate=False, immediate=True)
        self.scroll_to_highlight()

    def show_from_top(self, panels: Sequence[Panel]) -> None:
        self.highlighted, self._drawn, self.scroll_y = None, None, 0
        self.show(panels)

    def on_resize(self) -> None:
        self.show(self._panels)
        # What needs the reader is at the top, so as much of that as fits comes back into view.
        self.scroll_home(animate=False, immediate=True)
        self.scroll_to_highlight()

    def on_option_list_option_highlighted(self) -> None:
        if self.highlighted is not None and not any(self._places[: self.highlighted]):
            # Headings cannot be selected, and would stay out of sight above the first row.
            self.scroll_home(animate=False)

    def _selected_place(self) -> _Place | None:
        return None if self.highlighted is None else self._places[self.highlighted]

    def _options_for(self, panels: Sequence[Panel], width: int) -> list[Option]:
        drawn: list[list[Text]] = []
        self._places = []
        for panel in panels:
            drawn += [[heading_line(panel, len(panel.rows), width)], *live_rows(self.app.console, panel.rows, width)]
            self._places += [None, *(_Place(panel.title, number, row) for number, row in enumerate(panel.rows))]
        self._starts = [0, *accumulate(map(len, drawn))]
        texts = (Text("\n", no_wrap=True).join(lines) for lines in drawn)
        return [Option(text, disabled=place is None) for text, place in zip(texts, self._places, strict=True)]

    def _index_after(self, chosen: _Place | None, old_index: int) -> int | None:
        """The index to select after a redraw: that of the same row, or else of the one that has taken its place."""
        rows = {index: place for index, place in enumerate(self._places) if place}
        for index, place in rows.items():
            if chosen and (place.panel, place.row.key) == (chosen.panel, chosen.row.key):
                return index
        return next((index for index in rows if index >= old_index), max(rows, default=None))


def _with_row(panels: Sequence[Panel], chosen: _Place, earlier: Sequence[_Place | None]) -> list[Panel]:
    """The panels, with the chosen row put back in its place if it has left them."""
    found = list(panels)
    titles = [panel.title for panel in found]
    if chosen.panel not in titles:
        above = {place.panel for place in earlier[: earlier.index(chosen)] if place}
        at = max((number + 1 for number, title in enumerate(titles) if title in above), default=min(1, len(titles)))
        found.insert(at, Panel(chosen.panel, [], total=0))
    at = [panel.title for panel in found].index(chosen.panel)
    rows = found[at].rows
    if all(row.key != chosen.row.key for row in rows):
        kept = chosen.row._replace(remark="no longer listed", is_urgent=False, need=None)
        found[at] = found[at]._replace(rows=[*rows[: chosen.number], kept, *rows[chosen.number :]])
    return found


def thread_view(posts: list[Post]) -> RenderableType:
    parts: list[RenderableType] = []
    for post in posts:
        # The indent keeps a post's text from passing for the head of another.
        parts += [head_text(post), Padding(Group(*_content(post)), (0, 0, 0, 2))]
    return Group(*parts)


def _content(post: Post) -> Iterator[RenderableType]:
    if post.body:
        yield _as_typed(post.body)
    if post.paths and post.sealed:
        yield Text(printable(", ".join(post.paths)), "dim", overflow="fold")
    if post.payload_text:
        yield Text(printable(post.payload_text), "dim", overflow="fold")


def _as_typed(body: str) -> Text:
    """A post's body with its code in colour. Every character stays, since any may be part of a name or a formula."""
    lines = [Text(line) for line in printable(body).split("\n")]
    for line in lines:
        for start, end, _ in code_spans(line.plain):
            line.stylize("cyan", start, end)
    return Text("\n", overflow="fold").join(lines)
