"""The loop of a run: it looks at the board, starts turns while there is room, and knows when to end."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, Protocol

from board.actions.check_in import post_on_behalf_if_needed
from board.actions.claims.renewal import renew
from board.actions.landing.needed_code import fetch_landed
from board.actions.tasks.offers import plan_for
from board.actions.team.watch import Alert, Alerts
from board.actions.waiting import Tick, is_being_typed, ticks
from board.document.model import Item
from board.document.times import write_duration
from board.errors import BoardError, Unavailable
from board.runner import ready, standing
from board.runner.job import RunningJob
from board.runner.process_tree import end_marked
from board.runner.supervisor import Resumable
from board.runner.turn import Turn
from board.runner.workers import Worker, choose
from board.state.needs import UNMERGED
from board.state.plan import Progress
from board.store.store import View
from board.store.transaction import Transaction
from board.store.write import repair_if_needed
from board.wording import listed

INTERRUPTED = "It was interrupted."
# All in seconds.
_LOOK_EVERY = 0.1
_BEAT_EVERY = 1.0
_SIGN_OF_LIFE_EVERY = 30.0
_PAUSE_AFTER_FAULT = 3.0
# After so many faults that are not its agent's, a task is left for the next run.
_MOST_FAULTS = 3


class Spent(NamedTuple):
    """How many agents were started, and what their hosts say that they used. `cost` is in dollars."""

    turns: int = 0
    tokens: int = 0
    cost: float | None = None

    def and_that_of(self, turn: Turn) -> "Spent":
        outcome = turn.supervisor.outcome
        cost = self.cost if outcome.cost is None else (self.cost or 0) + outcome.cost
        return Spent(self.turns + turn.supervisor.has_started, self.tokens + outcome.tokens, cost)


class Display(Protocol):
    def say(self, about: str, text: str) -> None: ...
    def alert(self, alerts: Sequence[Alert]) -> None: ...
    def ring(self, alerts: Sequence[Alert]) -> None: ...
    def show(self, job: str, progress: Progress, turns: Sequence[Turn], spent: Spent) -> None: ...


class Scheduler:
    def __init__(self, job: RunningJob, workers: Sequence[Worker], display: Display) -> None:
        self._job, self._workers, self._display = job, workers, display
        self._store = job.context.store
        self._alerts = Alerts(job.quiet_context)
        # All by the task's id.
        self._turns: dict[str, Turn] = {}
        self._resumable: dict[str, Resumable | None] = {}
        self._faults: Counter[str] = Counter()
        self._paused_until: dict[str, float] = {}
        # Why a task was left for the next run.
        self.given_up: dict[str, str] = {}
        self._spent_by_ended = Spent()
        self._progress = Progress()
        self._last_said = ""
        self._tended = 0.0
        self._has_news = True

    @property
    def spent(self) -> Spent:
        spent = self._spent_by_ended
        for turn in self._turns.values():
            spent = spent.and_that_of(turn)
        return spent

    def run(self) -> str:
        """Work until nothing more can be done. Returns why it has ended sooner, if it has."""
        try:
            return self._loop()
        finally:
            self._job.is_interrupted.set()
            if self._turns:
                self._job.say("", "Stopping.")
                end_marked(self._job.mark)
            for turn in self._turns.values():
                turn.join()

    def _loop(self) -> str:
        job, options = self._job, self._job.options
        for tick in ticks(self._store, every=_LOOK_EVERY, beat_every=_BEAT_EVERY, timeout=options.timeout):
            has_room = self._collect_turns()
            if job.is_interrupted.is_set():
                return INTERRUPTED
            if options.max_tokens and self.spent.tokens >= options.max_tokens:
                job.is_out_of_tokens.set()
            self._has_news |= tick.has_changed
            if tick.has_changed or tick.is_beat or has_room:
                try:
                    if (why := self._step(tick)) is not None:
                        return why
                except Unavailable as error:
                    # An editor may be saving, or the remote may be away.
                    if tick.is_settled:
                        self._say_once(f"{error} Trying on.")
        return f"Its time of {write_duration(options.timeout)} was up."

    def _step(self, tick: Tick) -> str | None:
        """Do what is due. Returns None to go on, and otherwise what `run` does."""
        job = self._job
        if is_being_typed(self._store, tick):
            return None
        if tick.is_settled:
            repair_if_needed(self._store)
        if tick.is_beat:
            self._tend()
        with self._store.read() as view:
            if job.name not in view.state.jobs:
                return "The job is no longer on the board."
            self._wind_up_lost(view)
            is_finished = view.state.is_finished(job.name)
        why = self._why_none_can_start()
        if not why:
            self._start_turns()
        if self._turns:
            self._last_said = ""
            return None
        return "" if is_finished else why or (None if self._has_hope() else "")

    def _collect_turns(self) -> bool:
        """Take note of the turns that have ended, and return whether any has."""
        ended = [turn for turn in self._turns.values() if not turn.is_alive()]
        for turn in ended:
            task_id, fault = turn.item.id, turn.fault
            del self._turns[task_id]
            self._spent_by_ended = self._spent_by_ended.and_that_of(turn)
            self._resumable[task_id] = None if turn.is_over else turn.supervisor.resumable
            if fault is None:
                continue
            if not isinstance(fault, BoardError | OSError):
                raise fault
            self._faults[task_id] += 1
            self._paused_until[task_id] = time.monotonic() + _PAUSE_AFTER_FAULT
            if self._faults[task_id] >= _MOST_FAULTS:
                self.given_up[task_id] = str(fault)
            self._job.say(turn.item.name, f"{'is left' if task_id in self.given_up else 'is tried again'}: {fault}")
        return bool(ended)

    def _start_turns(self) -> None:
        job, room = self._job, self._job.options.agents - len(self._turns)
        if room <= 0 or not any(worker.is_available for worker in self._workers):
            return
        paused = (task_id for task_id, until in self._paused_until.items() if time.monotonic() < until)
        passed_over = {*self._turns, *self.given_up, *paused}
        fetch_landed(job.quiet_context)
        with self._store.read() as view:
            begun = ready.to_go_on_with(job, view, passed_over)[:room]
            new = list(islice(ready.to_take(job, view, passed_over), room - len(begun)))
        for item in begun:
            self._start(item)
        for item in ready.take(job, new):
            self._start(item)

    def _start(self, item: Item) -> None:
        earlier, busy = self._resumable.get(item.id), (turn.worker for turn in self._turns.values())
        if worker := choose(self._workers, busy, earlier.worker if earlier else None):
            self._turns[item.id] = turn = Turn(self._job, item, worker, earlier)
            turn.start()

    def _wind_up_lost(self, view: View) -> None:
        """Have the agents ended whose tasks are no longer theirs."""
        for turn in self._turns.values():
            if not turn.supervisor.is_winding_up and not standing.is_ours(self._job.context, view, turn.item):
                task = view.posts.get(turn.item.id)
                steps = [post for post in view.posts.thread(task) if post.kind != "note"] if task else []
                turn.supervisor.wind_up(ended_by=steps[-1].author if steps else "")

    def _why_none_can_start(self) -> str:
        if self._job.is_out_of_tokens.is_set():
            return f"It has reached its cap of {self._job.options.max_tokens:,} tokens."
        if all(worker.stopped for worker in self._workers):
            return " ".join(f"{worker.name} was stopped. {worker.stopped}" for worker in self._workers)
        return ""

    def _has_hope(self) -> bool:
        """Whether to wait although no agent is at work. If so, says for whom."""
        with self._store.read() as view:
            hopeful = ready.worth_waiting_for(self._job, view, self.given_up)
            names = plan_for(self._job.quiet_context, view).in_the_way(hopeful) or []
            others = [name for name in names if not view.state.is_run(name)]
        if others:
            self._say_once(f"Waiting for {listed(others)}.")
        return bool(hopeful)

    def _tend(self) -> None:
        """Do what is done now and then: fetch, keep the agents' leases, and tell the person how things stand."""
        job, is_due = self._job, time.monotonic() - self._tended >= _SIGN_OF_LIFE_EVERY
        if job.context.syncer:
            job.context.syncer.fetch_in_background()
        post_on_behalf_if_needed(job.quiet_context)
        with suppress(Unavailable):
            self._keep_leases(gives_sign_of_life=is_due)
        if self._has_news or is_due:
            self._has_news = False
            self._tended = time.monotonic() if is_due else self._tended
            self._display.alert([alert for alert in self._alerts.new() if alert.event != UNMERGED])
            with self._store.read() as view:
                self._progress = plan_for(job.quiet_context, view).progress().get(job.name, Progress())
        self._display.show(job.name, self._progress, list(self._turns.values()), self.spent)

    def _keep_leases(self, gives_sign_of_life: bool) -> None:
        context, now = self._job.quiet_context, self._job.context.now()

        def due(view: View) -> list[Item]:
            owners = {item: view.state.takings.of(item.id).owner for item in ready.own_tasks(self._job, view)}
            leases = {item: view.state.leases_of(owner, now) for item, owner in owners.items()}
            return [item for item, held in leases.items() if any(lease.half_over < now for lease in held)]

        def decide(tx: Transaction) -> None:
            for item in due(tx):
                renew(standing.as_agent_of(context, item), tx, live_at=now)

        with self._store.update() if gives_sign_of_life else self._store.read() as view:
            is_due = bool(due(view))
            for item in ready.own_tasks(self._job, view) if gives_sign_of_life else ():
                view.sessions.update_agent(view.state.takings.of(item.id).owner, seen=now)
        if is_due:
            context.write(decide)

    def _say_once(self, text: str) -> None:
        if text != self._last_said:
            self._last_said = text
            self._job.say("", text)
