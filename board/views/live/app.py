"""The interactive view: its layout, its keys, and the thread that follows the board."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.message import Message
from textual.widgets import Static

from board.actions.tasks.mending import CHECK
from board.actions.team.watch import Glance, Look
from board.api import Board
from board.document.model import Post
from board.document.names import HUMAN
from board.document.text import gist, printable
from board.errors import BoardError
from board.records import unwrap
from board.store.store import Clock
from board.views.live.alerts import UsersCommand, announce, summary_of
from board.views.live.composer import Composer, Draft, Purpose
from board.views.live.desk import KEYS, STEP_KEY, Chosen, Desk
from board.views.live.panels import MOST_ROWS, Panel, Row, Screen, found_panel, screen_of, whole_job_panels
from board.views.live.screen import keys_text, title_line
from board.views.live.steps import FREE, READ
from board.views.live.widgets import Rows, thread_view

_NOTICE_SECONDS = 30
_MOST_NOTICES = 2
_TALL_FROM = 36
_SIDE_BY_SIDE_FROM = 150
_ACTIONS = {
    "p": "post",
    "d": "decide",
    "t": "add_task",
    "l": "list_tasks",
    "slash": "search",
    "escape": "go_back",
    "q": "quit",
}
_ROW_KEYS = dict.fromkeys([STEP_KEY, *KEYS.values()])
_LIST_KEYS = "enter read, p post, d decision, t new task, l all tasks, / search, q quit"
_FOUND_KEYS = "enter read, esc back, / search, q quit"
_THREAD_KEYS = "↑↓ scroll, esc back, q quit"


class _Call(Message):
    """Carries work from another thread to the view's own."""

    def __init__(self, work: Callable[[], object]) -> None:
        super().__init__()
        self.work = work


class WatchApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Rows"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (_SIDE_BY_SIDE_FROM, "wide")]  # noqa: RUF012 - as Textual declares it
    VERTICAL_BREAKPOINTS = [(0, "short"), (_TALL_FROM, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, action, priority=True) for key, action in _ACTIONS.items()),
        *(Binding(key, f"on_row({key!r})", priority=True) for key in _ROW_KEYS),
        Binding("ctrl+c", "exit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(self, path: str | None, name: str | None, command: str | None = None, clock: Clock | None = None):
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self._board = Board(path, agent=name, notify=self._tell_from_thread, clock=clock)
        self._desk = Desk(Board(path, agent=self._board.agent or HUMAN, notify=self._tell_from_thread, clock=clock))
        self._clock = clock or datetime.now
        self._command = UsersCommand(command, self._tell_from_thread, is_quiet=True) if command else None
        self._has_ended = threading.Event()
        self._shown = Screen("", "", [], [])
        self._agents: list[str] = []
        # While a search or the list of all tasks is shown, what gets its panels.
        self._find: Callable[[], list[Panel]] | None = None
        self._chosen = Chosen()
        self._is_showing_output = False
        self._posts: list[Post] = []
        self._notices: list[str] = []
        # The key of the row that the reader last acted on, which may leave the list although it is selected.
        self._dealt_with = ""
        self._is_about_row = False
        self.rows, self.composer = Rows(), Composer()
        self._reading = VerticalScroll(Static(id="thread"), id="reading")

    def compose(self) -> ComposeResult:
        yield Static(id="title")
        yield Container(self.rows, self._reading, id="body")
        yield self.composer
        yield Static(id="notices")
        yield Static(id="keys")

    def on_mount(self) -> None:
        self._show_keys()
        # After Ctrl-Z and `fg`, Textual draws only what has changed since.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())
        threading.Thread(target=self._follow, daemon=True).start()

    def on_unmount(self) -> None:
        self._has_ended.set()
        if self._driver:
            # After a resize, tmux would reflow what is left here into the shell's screen.
            self._driver.write("\x1b[2J")

    def on_resize(self, event: events.Resize) -> None:
        self._show_title(event.size.width)
        self.call_after_refresh(self._show_keys)

    async def on_event(self, event: events.Event) -> None:
        """Keep a burst of keys in order: each waits until the widget in focus has taken those before it."""
        if isinstance(event, events.Key) and not event.is_forwarded and self.focused:
            has_caught_up = asyncio.Event()
            if self.focused.call_later(has_caught_up.set):
                await has_caught_up.wait()
        await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Turn off the one-key actions while the reader writes, so that the keys type text."""
        return self.composer.purpose is None or action not in (*_ACTIONS.values(), "on_row")

    def action_exit(self) -> None:
        self.exit()

    def on__call(self, call: _Call) -> None:
        call.work()

    def on_option_list_option_highlighted(self) -> None:
        self._show_thread()

    def on_option_list_option_selected(self) -> None:
        """Open the selected thread. Only a thread that is opened counts as read."""
        self._open_reading()
        if self._posts:
            self._in_background(partial(self._desk.mark_read, self._posts[0]))

    def on_composer_sent(self, sent: Composer.Sent) -> None:
        def send() -> str:
            said = sent.purpose.act(sent.draft)
            self._on_screen(self.composer.forget, sent.purpose)
            if (find := self._find) and sent.purpose.post_id:
                self._on_screen(self._show_found_again, find, find())
            return said

        self._dealt_with = self.rows.selected.key if self.rows.selected and self._is_about_row else ""
        self._in_background(send, if_failed=partial(self._write_unless_writing, sent.purpose))

    def on_composer_closed(self) -> None:
        if self.composer.purpose is None:
            self._back_to_list()

    def action_on_row(self, key: str) -> None:
        self._show_thread()
        chosen, row = self._chosen, self.rows.selected
        way = chosen.ways().get(key)
        if way is None or row is None:
            self._tell(f"The key {key} does nothing on this row. Its keys are shown below.")
        elif way == READ:
            self.on_option_list_option_selected()
        elif way == CHECK and chosen.mendable:
            self._in_background(partial(self._load_output, chosen.mendable.task.id))
        elif way == FREE and chosen.claim:
            self._dealt_with = row.key
            self._in_background(partial(self._desk.free, chosen.claim))
        else:
            self._write(self._desk.purpose(way, chosen), is_about_row=True)

    def action_post(self) -> None:
        row = self.rows.selected
        self._write(self._desk.posting(row.agent if row and row.agent else "all"))

    def action_decide(self) -> None:
        self._write(self._desk.deciding())

    def action_add_task(self) -> None:
        self._write(self._desk.adding_task())

    def action_list_tasks(self) -> None:
        self._back_to_list()
        self._in_background(partial(self._look_up, lambda: whole_job_panels(self._board.peek_at_jobs())))

    def action_search(self) -> None:
        def matches(words: str) -> list[Panel]:
            page = unwrap(self._board.peek_at_matches(words, MOST_ROWS))
            return [found_panel(words, page, self._clock().astimezone())]

        def find(draft: Draft) -> str:
            return self._look_up(partial(matches, draft.text))

        self._write(Purpose("Search for posts with all of these words", find))

    def action_go_back(self) -> None:
        if self._find and not self.screen.has_class("reading"):
            self._show_found(None, self._shown.panels)
        self._back_to_list()

    def _look_up(self, find: Callable[[], list[Panel]]) -> str:
        self._on_screen(self._show_found, find, find())
        return ""

    def _load_output(self, task_id: str) -> str:
        self._on_screen(self._show_output, self._board.check_output(task_id))
        return ""

    def _follow(self) -> None:
        last = None
        try:
            for look in self._board.follow(limit=MOST_ROWS):
                if self._has_ended.is_set():
                    return
                if look.seen is not last:
                    last = look.seen
                    self._on_screen(self._show_look, look)
        except Exception as error:
            # A view that has stopped following must not stay on screen as if all were well.
            self._on_screen(_raise, error)

    def _show_look(self, look: Look) -> None:
        if isinstance(look.seen, Glance):
            self._shown = screen_of(look.seen)
            self._agents = [agent.name for agent in look.seen.status.agents]
        else:
            self._shown = Screen("", "waiting for the board", [], [gist(look.seen.message, 1000)])
        if not self._find:
            row = self.rows.selected
            self.rows.show(self._shown.panels, keeps_selected=row is not None and row.key != self._dealt_with)
        self._show_title(self.size.width)
        self._show_thread()
        self._show_notices()
        self._raise_alerts(look)

    def _raise_alerts(self, look: Look) -> None:
        """Run the `--exec` command for each alert, and ring and notify once for all that came together."""
        for alert in look.alerts:
            if self._command:
                self._command.run_for(alert)
        if look.alerts:
            first, more = look.alerts[0], len(look.alerts) - 1
            self._tell(summary_of(first) + (f" (and {more} more)" if more else ""))

            def notify() -> str:
                announce(look.alerts, partial(self._on_screen, self._write_to_terminal))
                return ""

            self._in_background(notify)

    def _write_to_terminal(self, text: str) -> None:
        if self._driver:
            self._driver.write(text)

    def _show_found(self, find: Callable[[], list[Panel]] | None, panels: list[Panel]) -> None:
        self._find = find
        self.rows.show_from_top(panels)
        self._show_thread()

    def _show_found_again(self, find: Callable[[], list[Panel]], panels: list[Panel]) -> None:
        if find is self._find:
            self.rows.show(panels)
            self._show_thread()

    def _show_output(self, output: str) -> None:
        self._is_showing_output, self._posts = True, []
        # Colours are dropped, and any other control is spelt out.
        self.query_one("#thread", Static).update(Text(printable(Text.from_ansi(output).plain), overflow="fold"))
        self._open_reading()
        self._reading.scroll_end(animate=False)

    def _open_reading(self) -> None:
        self.screen.add_class("reading")
        self.screen.set_focus(self._reading)
        self._show_keys()

    def _show_thread(self) -> None:
        """Show the selected row's thread, and the keys that apply to it."""
        row = self.rows.selected or Row()
        posts = unwrap(self._board.peek_at_thread(row.post)).posts if row.post else []
        mendable = self._board.peek_at_task(row.post) if posts and posts[0].kind == "task" else None
        self._chosen = Chosen(
            row.need, next((post for post in posts if post.id == row.post), None), mendable, row.claim
        )
        self._show_keys()
        view = self.query_one("#thread", Static)
        if self._is_showing_output:
            return
        if posts and posts == self._posts:
            return
        if [post.id for post in posts[:1]] != [post.id for post in self._posts[:1]]:
            self._reading.scroll_home(animate=False)
        self._posts = posts
        text = Text("\n".join([row.text, *row.below]))
        if posts or view.content != text:
            view.update(thread_view(posts) if posts else text)

    def _show_title(self, width: int) -> None:
        self._put("#title", title_line(self._shown, width))

    def _show_keys(self) -> None:
        if purpose := self.composer.purpose:
            lines = [purpose.keys]
        else:
            ways = self._chosen.ways()
            own = (f"{key} {way}" for key, way in ways.items() if key == STEP_KEY or way != ways.get(STEP_KEY))
            general = _THREAD_KEYS if self.screen.has_class("reading") else _FOUND_KEYS if self._find else _LIST_KEYS
            lines = [", ".join(own), general]
        self._put("#keys", keys_text(lines, self.size.width))

    def _show_notices(self) -> None:
        lines = [*self._shown.warnings, *self._notices[-_MOST_NOTICES:]]
        self.query_one("#notices").display = bool(lines)
        self._put("#notices", Text("\n".join(lines), "yellow"))

    def _put(self, selector: str, text: Text) -> None:
        widget = self.query_one(selector, Static)
        if widget.content != text:
            widget.update(text)

    def _tell(self, notice: str) -> None:
        def expire() -> None:
            self._notices.pop(0)
            self._show_notices()

        self._notices.append(gist(notice, 300))
        self.set_timer(_NOTICE_SECONDS, expire)
        self._show_notices()

    def _tell_from_thread(self, notice: str) -> None:
        self._on_screen(self._tell, notice)

    def _on_screen(self, work: Callable[..., object], *arguments: object) -> None:
        """Have the view's own thread call `work`."""
        self.post_message(_Call(partial(work, *arguments)))

    def _in_background(self, work: Callable[[], str], if_failed: Callable[[], None] | None = None) -> None:
        """Run `work` in a thread and show what it returns, since a write may wait for the lock or the remote."""

        def run() -> None:
            try:
                if said := work():
                    self._tell_from_thread(said)
            except BoardError as error:
                self._tell_from_thread(error.message)
                if if_failed:
                    self._on_screen(if_failed)

        self.run_worker(run, thread=True)

    def _write(self, purpose: Purpose, is_about_row: bool = False) -> None:
        self._is_about_row = is_about_row
        self.screen.set_class(is_about_row, "acting")
        self.composer.open(purpose, [*self._agents, "anyone" if is_about_row else "all"])
        self._show_keys()

    def _write_unless_writing(self, purpose: Purpose) -> None:
        if self.composer.purpose is None:
            self._write(purpose, self._is_about_row)

    def _back_to_list(self) -> None:
        self._is_showing_output = False
        self.screen.remove_class("reading", "acting")
        self.screen.set_focus(self.rows)
        self._show_thread()


def _raise(error: Exception) -> None:
    raise error


def run(path: str | None, name: str | None, command: str | None) -> int:
    """Show the view until `q`, Ctrl-C or SIGTERM. Returns the exit code. Prints unsent drafts, so none is lost."""
    for variable in ("COLUMNS", "LINES"):
        # Textual would believe these over the terminal, and miss a resize.
        os.environ.pop(variable, None)
    app = WatchApp(path, name, command)
    signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.exit))
    app.run()
    for title, text in app.composer.unsent().items():
        print(f"Not sent ({title}):\n{printable(text)}", file=sys.stderr)
    return app.return_code or 0
