"""Who held which path and who waited, from when to when, and the history of each claimed path."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from board.document.kinds import ASKING, BLOCKING, MOVING_PATHS, kind_named
from board.document.model import HOST_DIED, Post
from board.document.names import name_key
from board.state.holdings import claimed_paths, new_holder
from board.state.path_index import PathIndex
from board.state.paths import split_range, target
from board.state.replay import Replay

# In seconds. A handwritten post's time is often a whole minute, and so a little earlier than the post before it.
_ROUNDING = 60
# How many claims on folders or globs above it a file's history shows, or a report would grow as files times folders.
_MOST_FROM_ABOVE = 20


class Moment(NamedTuple):
    """When a post was made. It is a guess if the written time is missing or contradicts the board's order."""

    time: float
    is_guess: bool = False


class Stretch(NamedTuple):
    """A claim or a wait. `outcome` is `open` if it has not ended, and `other` is who ended it or got the paths."""

    post: Post
    agent: str
    start: float
    end: float
    outcome: str
    other: str
    renewals: list[float]
    is_guess: bool
    # Those of a claim's paths that ended with this outcome.
    paths: Sequence[str] = ()


class Tenure(NamedTuple):
    """A stretch in which someone held a file.

    `claimed_as` is the path in the claim: the file, some of its lines, or a folder or glob that covers it.
    """

    stretch: Stretch
    claimed_as: str


class FileHistory(NamedTuple):
    """Who held a path, and when. `omitted` counts the earlier tenures through a folder or glob that are left out."""

    path: str
    tenures: list[Tenure]
    omitted: int


class _Ending(NamedTuple):
    """When and how a stretch ends. `outcome` and `other` are as in `Stretch`."""

    moment: Moment
    outcome: str
    other: str = ""


def moments(posts: Sequence[Post], now: float) -> dict[str, Moment]:
    """When each post was made, by its id. `posts` are in board order.

    A handwritten post lies between the sealed ones around it, whatever it says.
    """
    found: dict[str, Moment] = {}
    # The time of the last sealed post, and of the last post of either sort whose time was believed.
    earliest = 0.0
    previous = None
    for post, latest in zip(posts, _next_sealed_times(posts, now), strict=True):
        written = post.time.timestamp() if post.time else None
        if written is not None and post.sealed:
            earliest = written
            previous = written
            found[post.id] = Moment(written)
        elif written is not None and earliest - _ROUNDING <= written <= latest + _ROUNDING:
            previous = min(max(written, earliest), latest)
            found[post.id] = Moment(previous)
        elif previous is not None:
            found[post.id] = Moment(previous, is_guess=True)
    # What is left came before the first post with a usable time, and is put at that time.
    first_time = next((moment.time for moment in found.values()), now)
    return {post.id: found.get(post.id) or Moment(first_time, is_guess=True) for post in posts}


def claim_stretches(replay: Replay, when: Mapping[str, Moment], now: float) -> list[Stretch]:
    """The stretches in which paths were held. `when` comes from `moments`.

    Each post that gave someone paths has one for each way in which they left it.
    """
    found = []
    for post in replay.posts:
        if post.paths and post.kind in MOVING_PATHS and (post.kind != "taking" or post.id in replay.holding):
            holder = new_holder(post)
            if holder is not None:
                found += _stretches_of_claim(replay, post, holder=holder, when=when, now=now)
    return found


def wait_stretches(replay: Replay, when: Mapping[str, Moment], now: float) -> list[Stretch]:
    """A stretch for each question, request, blocker and error, in its author's name. `when` comes from `moments`."""
    waiting = ASKING | BLOCKING
    return [_wait_stretch(replay, post, when=when, now=now) for post in replay.posts if post.kind in waiting]


def file_histories(held: Sequence[Stretch], fold_case: bool) -> list[FileHistory]:
    """The history of each claimed path, in the order of the paths. `held` is in board order."""
    by_path: dict[str, list[Tenure]] = {}
    for stretch in held:
        for path in stretch.paths:
            by_path.setdefault(split_range(path)[0], []).append(Tenure(stretch, path))
    index = PathIndex(by_path, asked=by_path, fold_case=fold_case)
    histories = []
    for path in sorted(by_path):
        near = sorted(set(index.near(path)) - {path})
        above = [other for other in near if target(other, fold_case).covers(target(path, fold_case))]
        latest = [tenure for other in above for tenure in by_path[other][-_MOST_FROM_ABOVE:]]
        shown = sorted(latest, key=_start)[-_MOST_FROM_ABOVE:]
        omitted = sum(len(by_path[other]) for other in above) - len(shown)
        histories.append(FileHistory(path, sorted([*by_path[path], *shown], key=_start), omitted))
    return histories


def _next_sealed_times(posts: Sequence[Post], now: float) -> list[float]:
    """For each post, the time of the first sealed post from there on, or `now` if there is none."""
    times = []
    time = now
    for post in reversed(posts):
        if post.sealed and post.time:
            time = post.time.timestamp()
        times.append(time)
    times.reverse()
    return times


def _wait_stretch(replay: Replay, post: Post, *, when: Mapping[str, Moment], now: float) -> Stretch:
    trail = [each for each in replay.trails.get(post.id, []) if each.kind != "note"]
    if trail and post.id not in replay.state.items:
        closer = trail[-1]
        ending = _Ending(when[closer.id], outcome=kind_named(closer.kind).outcome, other=closer.author)
    else:
        ending = _unless_lapsed(_Ending(Moment(now), outcome="open"), post.expires)
    return _stretch(post, agent=post.author, start=when[post.id], ending=ending, renewals=[])


def _stretches_of_claim(
    replay: Replay, post: Post, *, holder: str, when: Mapping[str, Moment], now: float
) -> list[Stretch]:
    start, held = when[post.id], claimed_paths(post)
    renewals: list[float] = []
    found: dict[_Ending, Stretch] = {}

    def end(paths: Sequence[str], ending: _Ending) -> None:
        if post.expires is not None:
            # The lease runs anew from the last renewal.
            lease = post.expires - start.time
            renewed_to = max([start.time, *renewals]) + lease
            ending = _unless_lapsed(ending, replay.state.asks.end_of(holder, renewed_to, lease))
        earlier = found[ending].paths if ending in found else ()
        stretch = _stretch(post, agent=holder, start=start, ending=ending, renewals=list(renewals))
        found[ending] = stretch._replace(paths=[*earlier, *paths])

    for change in replay.trails.get(post.id, ()):
        left = set(replay.paths_left.get((post.id, change.id), ()))
        if change.kind in ("renewal", "submission", "rejection"):
            renewals.append(when[change.id].time)
        elif change.kind == "leave" and HOST_DIED in change.fields and held:
            end(held, _Ending(when[change.id], outcome="lapsed"))
            held = []
        elif lost := [path for path in held if path not in left]:
            end(lost, _claim_ending(holder, change, when[change.id]))
            held = [path for path in held if path in left]
    if held:
        end(held, _Ending(Moment(now), outcome="open"))
    return list(found.values())


def _claim_ending(holder: str, closer: Post, moment: Moment) -> _Ending:
    if closer.kind in ("claim", "taking"):
        if name_key(closer.author) == name_key(holder):
            return _Ending(moment, outcome="claimed again")
        return _Ending(moment, outcome="taken", other=closer.author)
    next_holder = new_holder(closer)
    if next_holder:
        return _Ending(moment, outcome="handed over", other=next_holder)
    return _Ending(moment, outcome="released")


def _unless_lapsed(ending: _Ending, expires: float | None) -> _Ending:
    """The ending, or the expiry if that came first."""
    if expires is not None and expires <= ending.moment.time:
        return _Ending(Moment(expires), outcome="lapsed")
    return ending


def _stretch(post: Post, *, agent: str, start: Moment, ending: _Ending, renewals: list[float]) -> Stretch:
    end = ending.moment
    # Clocks disagree, and handwritten posts can be out of order.
    ends_before_start = end.time < start.time
    return Stretch(
        post=post,
        agent=agent,
        start=start.time,
        end=max(start.time, end.time),
        outcome=ending.outcome,
        other=ending.other,
        renewals=renewals,
        is_guess=start.is_guess or end.is_guess or ends_before_start,
    )


def _start(tenure: Tenure) -> tuple[float, int]:
    return tenure.stretch.start, tenure.stretch.post.depth
