"""Where the reader writes, and what each kind of draft does to the board when it is sent."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label, TextArea

from board import records
from board.api import Board
from board.document.model import Post
from board.document.names import means_everyone
from board.document.text import gist
from board.state.claims import Claim
from board.views.posts import action_on, receipt
from board.wording import listed


class Draft(NamedTuple):
    text: str = ""
    to: str = ""


class Purpose(NamedTuple):
    """What a draft is for.

    `title` names the draft. `act` sends it, and returns what to tell the reader. `to` starts a second field.
    """

    title: str
    act: Callable[[Draft], str]
    to: str | None = None
    to_label: str = "To"
    post_id: str = ""


class Composer(Vertical):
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
        self._to.suggester = SuggestFromList(names, case_sensitive=False)
        self._to_line.display = purpose.to is not None
        self.display = True
        self.screen.set_focus(self._text)

    def unsent(self) -> dict[str, str]:
        self._keep()
        return {title: draft.text for title, draft in self._drafts.items() if draft.text.strip()}

    def forget(self, purpose: Purpose) -> None:
        """Drop the purpose's draft, once that is on the board."""
        self._drafts.pop(purpose.title, None)

    def action_send(self) -> None:
        if purpose := self.purpose:
            self.action_put_aside()
            self.post_message(self.Sent(purpose, self._drafts[purpose.title]))

    def action_put_aside(self) -> None:
        self._keep()
        self.purpose, self.display = None, False
        self.post_message(self.Closed())

    def action_new_line(self) -> None:
        self._text.insert("\n")

    def action_other_field(self) -> None:
        self.screen.set_focus(self._to if self._text.has_focus and self._to_line.display else self._text)

    def _keep(self) -> None:
        if self.purpose:
            self._drafts[self.purpose.title] = Draft(self._text.text, self._to.value.strip())


class Desk:
    """What the reader can do to the board from the view. An action that needs text is returned as a `Purpose`."""

    def __init__(self, board: Board) -> None:
        self._board = board

    def answering(self, post: Post) -> Purpose:
        """The purpose of answering a post: a request that is for the reader gets its result, anything else a reply."""
        action = action_on(post, self._board.agent)

        def answer(draft: Draft) -> str:
            if action and action.kind == "result":
                verdict = draft.to if action.needs_verdict else None
                return _receipt(self._board.send("result", draft.text, re=post.id, verdict=verdict))
            return _receipt(self._board.reply(post.id, draft.text))

        if action and action.needs_verdict:
            return Purpose(f"Answer {_name_of(post)}", answer, to="ALL PASSING", to_label="Verdict", post_id=post.id)
        return Purpose(f"Answer {_name_of(post)}", answer, post_id=post.id)

    def resolving(self, post: Post) -> Purpose:
        title = f"Resolve {_name_of(post)}, with a reason or none"
        return Purpose(title, lambda draft: _receipt(self._board.resolve(post.id, draft.text)), post_id=post.id)

    def posting(self, to: str) -> Purpose:
        def post(draft: Draft) -> str:
            names = [name.strip() for name in draft.to.split(",") if name.strip()]
            return _receipt(self._board.post("status", draft.text, to=names or "all"))

        return Purpose("Post" if means_everyone(to) else f"Post to {gist(to, 40)}", post, to=to)

    def deciding(self) -> Purpose:
        return Purpose("Record a decision", lambda draft: _receipt(self._board.post("decision", draft.text)))

    def adding_task(self) -> Purpose:
        def add(draft: Draft) -> str:
            return f"Added task {self._board.tasks.add(draft.text, to=draft.to or ()).id}"

        return Purpose("Add a task, for one agent or any", add, to="")

    def free(self, claim: Claim) -> str:
        self._board.free(records.Claim(claim))
        return f"Freed {listed(claim.paths, 3)}"

    def mark_read(self, post: Post) -> str:
        self._board.read(post.id, limit=0)
        return ""


def _name_of(post: Post) -> str:
    return f"{post.kind} {post.id} of {gist(post.author, 30)}"


def _receipt(posted: records.Post) -> str:
    return receipt(records.unwrap(posted))
