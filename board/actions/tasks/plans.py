"""`board task add --plan`: posting a plan's tasks, or bringing its job up to date with it."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from graphlib import TopologicalSorter
from typing import Any, NamedTuple, TypeVar

from board.actions.context import Context
from board.actions.landing.job_branch import make_branch, name_clash
from board.actions.posts.addressees import warn_about
from board.actions.tasks.add import Labels, Terms, append_job, append_task, checked, checked_job, reviewed_task
from board.actions.tasks.change import amend, differs, warn_of_stranded
from board.actions.tasks.matching import known_tasks, match, title_key, titles_done_in_archives
from board.actions.tasks.offers import plan_for, tasks_of
from board.actions.tasks.order import MAX_DEPENDENCIES, dependency, past_skipped, refuse_circle
from board.actions.tasks.plan_file import PlanSource
from board.document.model import PLANNED, Post
from board.document.secrets import refuse_secrets
from board.errors import InvalidInput, Unavailable
from board.importing.plans.reading import Planned, Reading, Skipped, read_plan, unnumbered
from board.state.items import title_of
from board.state.jobs import Job, name_for_plan
from board.state.model import State
from board.state.plan import READY, WAITING
from board.state.takings import DONE
from board.state.task import Task
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, counted, listed

T = TypeVar("T")
_ORDERS = ("listed", "free")
_ERRORS_SHOWN = 30


class PlanReport(NamedTuple):
    """The plan's tasks as the board has them, and the ids of those that are new, changed, or no longer in it.

    In a dry run, a task that would be new has its name for an id.
    """

    tasks: list[Task]
    job: str | None
    order: str
    added: list[str]
    amended: list[str]
    missing: list[str]
    skipped: list[Skipped]
    dry_run: bool
    # Private: why the plan was read in that order.
    why_order: str

    def to_json(self) -> dict[str, Any]:
        public = {name: value for name, value in self._asdict().items() if name != "why_order"}
        tasks, skipped = [task.to_json() for task in self.tasks], [each._asdict() for each in self.skipped]
        return public | {"tasks": tasks, "skipped": skipped}


def add_plan(context: Context, source: PlanSource, job: str | None, order: str | None, is_dry: bool) -> PlanReport:
    """Add all of a plan's new tasks and amend its changed ones, or do nothing. Only a file is matched with its job."""
    if order not in (None, *_ORDERS):
        raise InvalidInput("bad-usage", "The order is `listed` or `free`. Leave it out to follow the plan's layout.")
    name = checked_job(job)
    if not is_dry:
        context.require_name()
    order = order or _order_given_before(context, source, name)
    try:
        reading = read_plan(source.text, source.exists, order, is_post=partial(_is_post, context))
    except InvalidInput as error:
        # It names each faulty line of the plan on a line of its own.
        error.has_lines = True
        raise
    reading = reading._replace(tasks=source.with_claimable_paths(reading.tasks))
    if source.file and not name:
        reading = _less_archived(context, reading, source.file)

    def changes(view: View | None) -> _Changes:
        return _Changes(
            context, view, reading, _job_of(context, view, source, name)._replace(order=order or ""), source
        )

    def decide(tx: Transaction) -> tuple[_Changes, PlanReport]:
        found = changes(tx)
        return found, found.append(tx)

    if is_dry:
        with context.store.read() if context.store.has_board() else nullcontext() as view:
            made = changes(view)
            report = made.preview()
    else:
        made, report = _written(context, decide, has_one_winner=source.file is not None)
        make_branch(context, report.job or "")
        warn_of_stranded(context, list(dict.fromkeys(need for task in report.tasks for need in task.after)))
    for post in {post.to: post for post in made.posts}.values():
        warn_about(context, post)
    for note in made.notes:
        context.warn(note)
    return report


def _written(context: Context, decide: Callable[[Transaction], T], has_one_winner: bool) -> T:
    """Write, if need be offline. Where the remote decides, a plan that two clones add at once is there once."""
    if has_one_winner and context.syncer:
        with suppress(Unavailable):
            return context.write(decide, create=True, exclusive=True)
    return context.write(decide, create=True)


def _less_archived(context: Context, reading: Reading, file: str) -> Reading:
    """The plan, with the items ticked off that an archived job of the same file has finished."""
    done = titles_done_in_archives(context, file)
    found = {place for place, item in enumerate(reading.tasks) if not item.is_done and title_key(item.text) in done}
    if found:
        context.notify(
            f"Left out: {counted(len(found), 'task')} done in an archive. To do them again, give a --job NAME."
        )
    tasks = [item._replace(is_done=True) if place in found else item for place, item in enumerate(reading.tasks)]
    skipped = [Skipped(tasks[place].line, title_of(tasks[place].text), "done in an archive") for place in found]
    return reading._replace(tasks=tasks, skipped=sorted([*reading.skipped, *skipped]))


def _is_post(context: Context, word: str) -> bool:
    if not context.store.has_board():
        return False
    with context.store.read() as view:
        return view.posts.is_start_of_id(word)


def _order_given_before(context: Context, source: PlanSource, name: str) -> str | None:
    if source.file is None or not context.store.has_board():
        return None
    with context.store.read() as view:
        return _job_of(context, view, source, name).order or None


def _job_of(context: Context, view: View | None, source: PlanSource, name: str) -> Job:
    """The job that the plan belongs to: by the name given, or else by its file. A loose plan's has no name."""
    state = view.state if view else State()
    if not name and source.file:
        taken = {*state.jobs, *(task.job for task in state.tasks())}
        same_file = [job.name for job in state.jobs.values() if job.plan == source.file]
        name = same_file[-1] if same_file else _free_name(context, source.file, taken)
    job = state.jobs.get(name, Job(name))
    return job._replace(plan=source.file or job.plan)


def _free_name(context: Context, file: str, taken: set[str]) -> str:
    """A name for a new job that neither another job nor a branch has."""
    name = name_for_plan(file, taken)
    while (branch := name_clash(context, name)) and "/" in branch:
        taken.add(name)
        name = name_for_plan(file, taken)
        context.notify(f"The branch {branch} exists already, so this job has another name.")
    return name


class _Changes:
    """What adding the plan changes on this board. Items are known by their place in the plan, from 0."""

    def __init__(self, context: Context, view: View | None, reading: Reading, job: Job, source: PlanSource) -> None:
        self._context, self._view, self._reading, self._job = context, view, reading, job
        self._items, self._is_from_file = reading.tasks, source.file is not None
        self._state = view.state if view else State()
        known = known_tasks(view, job.name) if view and self._is_from_file else []
        self._known = match(self._items, known)
        matched = {each.item.id for each in self._known.values()}
        self._missing = [
            each.item for each in known if each.is_open and each.item.place and each.item.id not in matched
        ]
        # The places of the items that are on the board, or are to be.
        self._kept = [place for place, item in enumerate(self._items) if place in self._known or not item.is_done]
        self._before = self._places_followed()
        self._labels = self._labels_of_new()
        self._terms = self._checked_terms()
        # The tasks that `append` has posted, and what the caller should be told.
        self.posts: list[Post] = []
        self.notes: list[str] = []

    def append(self, tx: Transaction) -> PlanReport:
        context, job = self._context, self._job
        ids = {place: each.item.id for place, each in self._known.items()}
        if job.name and (self._labels or self._known):
            append_job(context, tx, job)
        ranks = self._ranks()
        for place in self._new_in_order():
            more = {PLANNED: str(ranks[place])} if self._is_from_file else {}
            self.posts.append(
                append_task(context, tx, self._resolved(place, ids), job.name, self._labels[place], **more)
            )
            ids[place] = self.posts[-1].id
        changed = self._changed(ids)
        for place, (old, new) in changed.items():
            amend(context, tx, tx.state.items[ids[place]], old, new, is_planned=True)
        refuse_circle(tx.state, [ids[place] for place in changed])
        tasks = tasks_of(tx, plan_for(context, tx), tx.posts.with_ids([ids[place] for place in self._kept]))
        return self._report(tasks, ids, changed, is_dry=False)

    def preview(self) -> PlanReport:
        job, view = self._job, self._view
        ids = {place: each.item.id for place, each in self._known.items()}
        posts = view.posts.with_ids(list(ids.values())) if view else []
        tasks = {task.id: task for task in tasks_of(view, plan_for(self._context, view), posts)} if view else {}
        ids |= {place: f"{job.name}/{label}".removeprefix("/") for place, label in self._labels.items()}
        changed = self._changed(ids)
        for place in (*self._labels, *changed):
            terms = self._resolved(place, ids)
            ended = self._state.takings.ended
            unmet = [self._state.name_of(need) for need in terms.after if not (need in ended and ended[need].is_met)]
            tasks[ids[place]] = Task(
                id=ids[place],
                title=title_of(terms.text),
                state=WAITING if unmet else READY,
                why=f"after {listed([name.removeprefix(f'{job.name}/') for name in unmet], 8)}" if unmet else None,
                owner=None,
                author=self._context.caller.name or "",
                job=job.name or None,
                label=self._labels.get(place) or self._known[place].item.label,
                plan=job.plan or None,
                **{**terms._asdict(), "reviews": terms.reviews or None},
            )
        return self._report([tasks[ids[place]] for place in self._kept], ids, changed, is_dry=True)

    def _places_followed(self) -> dict[int, list[int]]:
        """By place, those that each kept item follows. The layout's order goes on past items that are left out."""
        kept, items = set(self._kept), self._items
        implied: dict[int, list[int]] = {}
        for place in TopologicalSorter({place: item.implied for place, item in enumerate(items)}).static_order():
            reached = (
                each for other in items[place].implied for each in ([other] if other in kept else implied[other])
            )
            implied[place] = list(dict.fromkeys(reached))
        followed = {}
        for place in self._kept:
            reviewed = items[place].reviews
            stated = [*items[place].stated, *([reviewed] if isinstance(reviewed, int) else [])]
            followed[place] = sorted({*implied[place], *(other for other in stated if other in kept)})
        return followed

    def _labels_of_new(self) -> dict[int, str]:
        labels, new = Labels(self._view, self._job.name), [place for place in self._kept if place not in self._known]
        free = {place for place in new if labels.take(self._items[place].label)}

        def label_for(place: int, item: Planned) -> str:
            if place in free:
                return item.label
            return labels.like(item.label) if item.has_own_label and self._is_from_file else labels.next_number()

        return {place: label_for(place, self._items[place]) for place in new}

    def _checked_terms(self) -> dict[int, Terms]:
        """Each kept item's terms, of its dependencies only those outside the plan. Names every line that is wrong."""
        terms, errors = {}, []
        for place in self._kept:
            item = self._items[place]
            try:
                terms[place] = self._terms_of(place, item)
            except InvalidInput as error:
                errors.append(InvalidInput(error.code, f"Line {item.line} of the plan: {error}"))
        if errors:
            lines = listed([error.message for error in errors], _ERRORS_SHOWN, between="\n")
            raise InvalidInput(errors[0].code, f"{lines}\nNothing was added.", has_lines=True)
        return terms

    def _terms_of(self, place: int, item: Planned) -> Terms:
        context, view, job = self._context, self._view, self._job.name
        terms = checked(context, Terms(item.text, to=item.to, priority=item.priority))._replace(paths=item.paths)
        old = self._known[place].terms.text if place in self._known else ""
        if old and old != terms.text and unnumbered(old) == unnumbered(terms.text):
            terms = terms._replace(text=old)
        if not context.store.allows_secrets and terms.text != old:
            refuse_secrets(terms.text)
        if len(self._before[place]) + len(item.after_ids) > MAX_DEPENDENCIES:
            raise InvalidInput("too-large", f"A task follows at most {MAX_DEPENDENCIES} others. Put one in between.")
        references = [*item.after_ids, *([item.reviews] if isinstance(item.reviews, str) else [])]
        if not references:
            return terms
        if view is None:
            raise InvalidInput("unknown-id", f"There is no board yet, and so no {references[0]} to follow.")
        # What a known task follows may have failed since, and that is no error in the plan.
        had = {word: need for need in self._had(place) for word in (need, self._state.name_of(need).lower())}
        after = [had.get(each.lower()) or dependency(context, view, each, job) for each in references]
        is_new_review = isinstance(item.reviews, str) and item.reviews.lower() not in had
        if is_new_review:
            reviewed_task(context, view, after[-1], job)
        return terms._replace(after=after, reviews=after[-1] if isinstance(item.reviews, str) else "")

    def _had(self, place: int) -> Sequence[str]:
        return self._known[place].terms.after if place in self._known else ()

    def _resolved(self, place: int, ids: dict[int, str]) -> Terms:
        terms, reviewed = self._terms[place], self._items[place].reviews
        after = past_skipped(self._state, [*(ids[other] for other in self._before[place]), *terms.after])
        return terms._replace(
            after=after, reviews=ids.get(reviewed, "") if isinstance(reviewed, int) else terms.reviews
        )

    def _new_in_order(self) -> list[int]:
        """The places of the new items, as listed but each after those that it follows, whose ids it has to name."""
        graph = {place: [other for other in self._before[place] if other in self._labels] for place in self._labels}
        sorter, order = TopologicalSorter(graph), []
        sorter.prepare()
        ready: list[int] = []
        while sorter.is_active():
            for place in sorter.get_ready():
                heapq.heappush(ready, place)
            order.append(heapq.heappop(ready))
            sorter.done(order[-1])
        return order

    def _ranks(self) -> dict[int, int]:
        """What sorts each new item into the job: its place, or in a job that has tasks, that of the one above it."""
        ranks, above = {}, 1
        for place in self._kept:
            above = self._known[place].item.place or above if place in self._known else above
            ranks[place] = above if self._known else place + 1
        return ranks

    def _changed(self, ids: dict[int, str]) -> dict[int, tuple[Terms, Terms]]:
        """By place, the old and new terms of the open tasks that now read otherwise."""
        changed = {}
        for place, known in self._known.items():
            old = known.terms._replace(after=past_skipped(self._state, known.terms.after))
            if known.is_open and not self._items[place].is_done and differs(old, new := self._resolved(place, ids)):
                changed[place] = old, new
        return dict(sorted(changed.items()))

    def _report(self, tasks: list[Task], ids: dict[int, str], changed: Iterable[int], is_dry: bool) -> PlanReport:
        self._tell_of_differences({task.id: task for task in tasks}, ids)
        return PlanReport(
            tasks=tasks,
            job=self._job.name or None,
            order=self._reading.order,
            added=[ids[place] for place in self._labels],
            amended=[ids[place] for place in changed],
            missing=[item.id for item in self._missing],
            skipped=self._reading.skipped,
            dry_run=is_dry,
            why_order=self._reading.why_order,
        )

    def _tell_of_differences(self, tasks: dict[str, Task], ids: dict[int, str]) -> None:
        """Say where the board and the plan still disagree, since only a person can tell which is right."""
        known, items, me = self._known, self._items, as_option(self._context.caller.name)
        ticked = [each.item for place, each in known.items() if each.is_open and items[place].is_done]
        for what, found in (("No longer in the plan", self._missing), ("Ticked off in the plan", ticked)):
            if names := [item.name for item in found]:
                cancel = f"board task cancel {' '.join(names[:_ERRORS_SHOWN])} --skip{me}"
                self.notes.append(f"{what}, and still open: {listed(names, 10)}. To do without: {cancel}")
        ended = {place: each for place, each in known.items() if not (each.is_open or items[place].is_done)}
        if names := [each.item.name for place, each in ended.items() if each.terms.text != self._terms[place].text]:
            redo = f"board task redo {names[0]} WHY{me}"
            self.notes.append(
                f"Changed in the plan, but no longer open: {listed(names, 10)}. To open one again: {redo}"
            )
        cancelled = [each.item for each in ended.values() if self._state.takings.ended[each.item.id].outcome != DONE]
        if names := [item.name for item in cancelled]:
            redo = f"board task redo {names[0]} WHY{me}"
            self.notes.append(f"Cancelled, though still in the plan: {listed(names, 10)}. To open one again: {redo}")
        pairs = [(items[place], tasks[ids[place]]) for place in self._kept if items[place].has_own_label]
        if moved := [
            f"{item.label} is {task.name}" for item, task in pairs if self._job.name and item.label != task.label
        ]:
            self.notes.append(f"Tasks keep their numbers, so the plan's {listed(moved)}.")
