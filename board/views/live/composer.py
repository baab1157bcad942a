"""Where the reader writes."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label, TextArea


class Draft(NamedTuple):
    text: str = ""
    to: str = ""


class Purpose(NamedTuple):
    """What a draft is for.

    `title` names the draft. `act` sends it, and returns what to tell the reader. `to` starts a second field.
    Without that and without text, the reader only confirms.
    """

    title: str
    act: Callable[[Draft], str]
    to: str | None = None
    to_label: str = "To"
    post_id: str = ""
    has_text: bool = True

    @property
    def keys(self) -> str:
        if not self.has_text:
            return f"enter {'yes' if self.to is None else 'send'}, esc back"
        other_field = "" if self.to is None else f", tab {self.to_label.lower()}"
        return f"enter send, ctrl+j new line, esc keep for later{other_field}"


class Composer(Vertical, can_focus=True):
    """The fields in which the reader writes. It keeps one draft for each purpose."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", priority=True),
        Binding("escape", "put_aside", priority=True),
        Binding("tab,shift+tab", "other_field", priority=True),
    ]

    class Sent(Message):
        def __init__(self, purpose: Purpose, draft: Draft) -> None:
            super().__init__()
            self.purpose, self.draft = purpose, draft

    class Closed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.purpose: Purpose | None = None
        self._names: list[str] = []
        self._drafts: dict[str, Draft] = {}
        self._title, self._text, self._to = Label(id="purpose"), TextArea(compact=True), Input(compact=True)
        self._to_label = Label()
        self._to_line = Horizontal(self._to_label, self._to)
        # A blinking cursor would keep an idle view busy.
        self._text.cursor_blink = self._to.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield from (self._title, self._to_line, self._text)

    def open(self, purpose: Purpose, names: list[str]) -> None:
        self.purpose = purpose
        draft = self._drafts.get(purpose.title, Draft(to=purpose.to or ""))
        self._title.update(Text(purpose.title))
        self._to_label.update(f"{purpose.to_label}: ")
        self._text.text, self._to.value = draft
        self._text.move_cursor(self._text.document.end)
        self._names = sorted(names, key=len) if purpose.to_label == "To" else []
        self._to.suggester = SuggestFromList(self._names, case_sensitive=False)
        self._to_line.display = purpose.to is not None
        self._text.display = purpose.has_text
        self.display = True
        self.screen.set_focus(self._text if purpose.has_text else self if purpose.to is None else self._to)

    def unsent(self) -> dict[str, str]:
        self._keep()
        return {title: draft.text for title, draft in self._drafts.items() if draft.text.strip()}

    def forget(self, purpose: Purpose) -> None:
        """Drop the purpose's draft, once that is on the board."""
        self._drafts.pop(purpose.title, None)

    def action_send(self) -> None:
        if purpose := self.purpose:
            self._to.value = self._completed(self._to.value)
            self.action_put_aside()
            self.post_message(self.Sent(purpose, self._drafts[purpose.title]))

    def action_put_aside(self) -> None:
        self._keep()
        self.purpose, self.display = None, False
        self.post_message(self.Closed())

    def action_new_line(self) -> None:
        if self._text.display:
            self._text.insert("\n")

    def action_other_field(self) -> None:
        if self._text.display:
            self.screen.set_focus(self._to if self._text.has_focus and self._to_line.display else self._text)

    def _completed(self, typed: str) -> str:
        """The name that the field shows, with the rest that it suggests."""
        fitting = (name for name in self._names if typed and name.casefold().startswith(typed.casefold()))
        return next(fitting, typed)

    def _keep(self) -> None:
        if self.purpose:
            self._drafts[self.purpose.title] = Draft(self._text.text, self._to.value.strip())
