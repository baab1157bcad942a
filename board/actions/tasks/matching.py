"""Which of a job's tasks each item of its plan is, when the plan is added again."""

from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from board.actions.context import Context
from board.actions.tasks.add import Terms
from board.actions.tasks.change import terms_of
from board.document.model import PLANNED, Item
from board.importing.plans.reading import Planned, unnumbered
from board.state.items import amended, item_opened_by, title_of
from board.state.replay import Replay
from board.state.takings import DONE
from board.store import archives
from board.store.store import View

# Titles that are this much alike are taken for two wordings of one task.
_ALIKE = 0.6
# Without the same number, they have to be closer.
_CLOSE = 0.75
_MOST_PAIRS = 2500


class Known(NamedTuple):
    """A task of the job. `terms` are as its plan last had them, so that what `task edit` changed is not undone."""

    item: Item
    terms: Terms
    is_open: bool


def known_tasks(view: View, job: str) -> list[Known]:
    """The job's tasks, in the order of its plan."""
    posts = view.posts.with_ids([task.id for task in view.state.tasks(job)])
    planned = {post.id: (item_opened_by(post), post.body) for post in posts}
    for post in view.posts.of_kinds(["amendment"]) if posts else ():
        if post.re in planned and PLANNED in post.fields:
            item, text = planned[post.re]
            planned[post.re] = amended(item, post), post.body or text
    known = [Known(item, terms_of(item, text), item.id in view.state.items) for item, text in planned.values()]
    return sorted(known, key=lambda each: (not each.item.place, each.item.place))


def match(items: Sequence[Planned], known: Sequence[Known]) -> dict[int, Known]:
    """By its place in the plan, the task that each item is. They are matched by title, and then by label."""
    found: dict[int, Known] = {}

    def pair_by(key: Callable[[str, str], Hashable], fits: Callable[[list[int], list[Known]], bool]) -> None:
        """Pair, in order, the unmatched items and tasks whose text and label give the same key."""
        matched = {each.item.id for each in found.values()}
        groups: dict[Hashable, tuple[list[int], list[Known]]] = {}
        for place, item in enumerate(items):
            if place not in found:
                groups.setdefault(key(item.text, item.label), ([], []))[0].append(place)
        for task in known:
            if task.item.id not in matched:
                groups.setdefault(key(task.terms.text, task.item.label), ([], []))[1].append(task)
        for places, tasks in groups.values():
            if places and tasks and fits(places, tasks):
                found.update(zip(places, tasks, strict=False))

    def is_rewording(places: list[int], tasks: list[Known]) -> bool:
        # A new plan in an old file has the old numbers, and its items must not pass for finished ones.
        task, title = tasks[0], title_key(items[places[0]].text)
        is_alike = SequenceMatcher(None, title_key(task.terms.text)[:200], title[:200]).ratio() >= _ALIKE
        return bool(task.item.place) and (task.is_open or is_alike)

    if known:
        pair_by(lambda text, _: title_key(text), lambda places, tasks: len(places) == len(tasks))
        # One of several with the same title has come or gone.
        pair_by(lambda text, label: (text, label.lower()), lambda *_: True)
        pair_by(lambda text, _: text, lambda *_: True)
        pair_by(lambda text, _: title_key(text), lambda *_: True)
        pair_by(lambda _, label: label.lower(), is_rewording)
        found |= _reworded(items, known, found)
    return found


def _reworded(items: Sequence[Planned], known: Sequence[Known], found: dict[int, Known]) -> dict[int, Known]:
    """The open tasks whose items have both another number and a slightly other title."""
    matched = {each.item.id for each in found.values()}
    left = {
        title_key(each.terms.text): each
        for each in known
        if each.is_open and each.item.place and each.item.id not in matched
    }
    places = [place for place in range(len(items)) if place not in found]
    pairs = {}
    for place in places if len(places) * len(left) <= _MOST_PAIRS else ():
        for title in get_close_matches(title_key(items[place].text), left, n=1, cutoff=_CLOSE):
            pairs[place] = left.pop(title)
    return pairs


def titles_done_in_archives(context: Context, file: str) -> set[str]:
    """The titles of what the archived jobs of this plan's file have done. None while a job of it is on the board."""
    if context.store.has_board():
        with context.store.read() as view:
            if any(job.plan == file for job in view.state.jobs.values()):
                return set()
    done = set()
    for _, archive in archives.read_some(archives.archive_paths(context.place), lambda text: file in text):
        state = Replay(archive).state
        jobs = {job.name for job in state.jobs.values() if job.plan == file and state.is_finished(job.name)}
        for ended in state.takings.ended.all():
            if ended.item.job in jobs and ended.outcome == DONE:
                done |= {
                    title_key(archive.by_id[each].body) for each in (ended.item.id, ended.item.reworded_by) if each
                }
    return done


def title_key(text: str) -> str:
    return " ".join(unnumbered(title_of(text)).casefold().split())
