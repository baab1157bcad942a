"""What is open on a board, and what each kind of post does to it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from board.document.headline import headline
from board.document.kinds import ASKING, MOVING_PATHS, OPENING, kind_named
from board.document.model import HOST_DIED, RUN, TASK, Item, Post
from board.document.names import may_answer, name_key
from board.document.text import gist
from board.state.asks import Ask, Asks
from board.state.claims import Claim
from board.state.decisions import Corrections
from board.state.holdings import Holdings, Loss, utc_offset_of
from board.state.items import GIST_WIDTH, amended, item_from_json, item_opened_by
from board.state.jobs import Job
from board.state.outline import Behind, JobOutline, Outline, outline_of
from board.state.rows import Items, Rows
from board.state.takings import Ended, Takings, Work

# Open Now picks its decisions from so many of the latest, so that the state does not grow with the board.
LATEST_DECISIONS = 20
_CORRECTIONS_KEPT = 3
_CORRECTION_WIDTH = 200


class Decided(NamedTuple):
    id: str
    author: str
    gist: str
    expires: float | None


class Lease(NamedTuple):
    """The lease of a claim or a taking, which has this `id`. `length` is in seconds."""

    id: str
    end: float
    length: float

    @property
    def half_over(self) -> float:
        return self.end - self.length / 2


class Member(NamedTuple):
    """Someone who has posted. `posted` is the timestamp of their last post; `task` and `topics` are their join's."""

    name: str
    posted: float
    left: bool = False
    has_joined: bool = False
    task: str = ""
    topics: Sequence[str] = ()
    # Whether `board run` starts it, for one task.
    is_run: bool = False
    # Whether their last post was made on an earlier board.
    is_carried: bool = False


class ProxyAnswer(NamedTuple):
    """An agent's answer to a question that was for a person.

    `answer` is the id of the closing post, which `author` wrote. The other two are the start of each text.
    """

    answer: str
    author: str
    asked: str
    answered: str


class State:
    """The result of applying posts in board order. Nothing here depends on the clock."""

    def __init__(self) -> None:
        # By id: what has not been closed, even if it has expired.
        self.items = Items(others={}, tasks=Rows(item_from_json))
        self.asks = Asks({})
        self.holdings = Holdings(claims={}, losses={}, asks=self.asks)
        self.corrections = Corrections(successors={}, retractions={}, jobs={})
        self.takings = Takings(work={}, ended=Rows(_ended_from_json), done={}, asks=self.asks)
        self.jobs: dict[str, Job] = {}
        # By the question's id. Each stays until a person responds to it or to the question.
        self.proxy_answers: dict[str, ProxyAnswer] = {}
        self.latest_decisions: list[Decided] = []
        # By the key of the name.
        self.members: dict[str, Member] = {}
        # The timestamp and UTC offset of the newest sealed post.
        self.newest: Sequence[float] | None = None
        self._outline: Outline | None = None

    @property
    def claims(self) -> dict[str, Claim]:
        """The claims by id, lapsed ones too."""
        return self.holdings.claims

    @property
    def losses(self) -> dict[str, list[Loss]]:
        """The paths that other claims took, by the key of the name of the agent who lost them."""
        return self.holdings.losses

    @property
    def has_work(self) -> bool:
        """Whether anything that is open can be taken."""
        return bool(self.items.tasks) or any(item.can_be_taken for item in self.items.others.values())

    @property
    def outline(self) -> Outline:
        if self._outline is None:
            self._outline = outline_of(self.items, self.takings, list(self.jobs))
        return self._outline

    def is_finished(self, job: str | None) -> bool:
        """Whether this is a job that has no open task."""
        return job is not None and not (job in self.outline.jobs and self.outline.jobs[job].open)

    def to_json(self) -> dict[str, Any]:
        """The state as the sidecar stores it. Each record becomes a list, so the order of its fields matters."""
        corrections = self.corrections
        return {
            "items": list(self.items.others.values()),
            "tasks": self.items.tasks.to_json(),
            "outline": self.outline,
            "claims": list(self.claims.values()),
            "asks": dict(self.asks.by_id),
            "corrections": [dict(corrections.successors), dict(corrections.retractions), dict(corrections.jobs)],
            "work": dict(self.takings.work),
            "ended": self.takings.ended.to_json(),
            "done": self.takings.done,
            "jobs": list(self.jobs.values()),
            "proxy_answers": dict(self.proxy_answers),
            "decisions": list(self.latest_decisions),
            "people": [self.members, self.losses, self.newest],
        }

    @classmethod
    def from_json(cls, parts: dict[str, Any]) -> State:
        members, losses, newest = parts["people"]
        state = cls()
        others = {item.id: item for item in map(item_from_json, parts["items"])}
        state.items = Items(others, tasks=Rows(item_from_json, parts["tasks"]))
        jobs, unblocked, assigned, behind = parts["outline"]
        jobs = {name: JobOutline(*row) for name, row in jobs.items()}
        state._outline = Outline(jobs, unblocked, assigned, {cause: Behind(*row) for cause, row in behind.items()})
        state.asks = Asks({ask_id: Ask._make(row) for ask_id, row in parts["asks"].items()})
        state.holdings = Holdings(
            claims={claim.id: claim for claim in map(Claim._make, parts["claims"])},
            losses={key: [Loss._make(row) for row in rows] for key, rows in losses.items()},
            asks=state.asks,
        )
        state.corrections = Corrections(*parts["corrections"])
        state.takings = Takings(
            work={task_id: Work._make(row) for task_id, row in parts["work"].items()},
            ended=Rows(_ended_from_json, parts["ended"]),
            done=parts["done"],
            asks=state.asks,
        )
        state.jobs = {name: Job(name, tuple(posts), *rest) for name, posts, *rest in parts["jobs"]}
        state.proxy_answers = {question: ProxyAnswer._make(row) for question, row in parts["proxy_answers"].items()}
        state.latest_decisions = list(map(Decided._make, parts["decisions"]))
        state.members = {key: Member._make(row) for key, row in members.items()}
        state.newest = newest
        return state

    def open_items(self, now: float, *, with_tasks: bool = False) -> list[Item]:
        """The items that have not expired. Tasks wait for nobody's word, so most views list them apart."""
        return [item for item in (self.items.all() if with_tasks else self.items.others.values()) if item.is_live(now)]

    def tasks(self, job: str | None = None, label: str | None = None) -> list[Item]:
        """The tasks on the board, or those of one job or with one label: the open ones, and then the ended."""
        tasks, ended, word = self.items.tasks, self.takings.ended, label or job
        items = tasks.maybe_with(word) if word else tasks.all()
        items += [each.item for each in (ended.maybe_with(word) if word else ended.all()) if each.item.kind == "task"]
        return [
            each for each in items if job in (None, each.job) and (not label or each.label.lower() == label.lower())
        ]

    def item_of(self, post_id: str) -> Item | None:
        """The item of an open post, or of a task that has ended."""
        ended = self.takings.ended.get(post_id)
        return ended.item if ended else self.items.get(post_id)

    def name_of(self, post_id: str, within: str = "") -> str:
        """What to call a post: `JOB/LABEL` for a job's task, or `within` that job its label, and otherwise its id."""
        item = self.item_of(post_id)
        if item is None:
            return post_id
        return item.label if within and item.job == within else item.name

    def is_run(self, name: str) -> bool:
        """Whether this is an agent of `board run`. Its task stays its own between its sessions."""
        member = self.members.get(name_key(name))
        return member is not None and member.is_run

    def claims_of(self, name: str) -> list[Claim]:
        return [claim for claim in self.claims.values() if claim.is_held_by(name)]

    def leases_of(self, name: str, live_at: float) -> list[Lease]:
        """The agent's leases, on claims and on tasks, that had not ended at that time."""
        claims = [Lease(claim.id, claim.expires or 0.0, claim.lease) for claim in self.claims_of(name)]
        tasks = [Lease(work.taking, work.expires, work.lease) for work in self.takings.owned_by(name).values()]
        return [lease for lease in (*claims, *tasks) if live_at < lease.end]

    def asks_behind_leases(self, now: float) -> list[str]:
        """The ids of the questions to a person without which a live lease might end sooner."""
        leases = [(each.holder, each.renewed_to, each.lease) for each in self.claims.values() if each.is_live(now)]
        leases += [
            (each.owner, each.renewed_to, each.lease) for each in self.takings.work.values() if each.is_live(now)
        ]
        return [ask_id for lease in leases if lease[1] for ask_id in self.asks.ids_extending(*lease)]

    def apply(self, post: Post) -> list[str]:
        """Apply the newest sealed post. Returns the ids of the items and claims that it changed.

        What a retraction opens again is no longer here, so the caller must follow it with `reopen`.
        """
        self.note_author(post)
        self.corrections.note(post)
        self.note_decision(post)
        self.note_persons_word(post)
        self.holdings.rank_claims_seen_by(post)
        return self.take_effect(post)

    def reopen(self, post: Post) -> None:
        """Open a post's item again, after its closing has been retracted."""
        self.items[post.id] = item_opened_by(post)
        self.takings.reopen(post.id)
        self._outline = None
        self.proxy_answers.pop(post.id, None)
        self.asks.open(post)
        self._follow_ask(post.id)

    def note_decision(self, post: Post) -> None:
        if post.kind == "decision":
            decided = Decided(post.id, post.author, headline(post, GIST_WIDTH), post.expires)
            self.latest_decisions = [*self.latest_decisions, decided][-LATEST_DECISIONS:]

    def note_persons_word(self, post: Post) -> None:
        """Forget a proxy answer once a person responds to it or to its question, since they have then seen it."""
        if post.re and self.proxy_answers and post.is_by_person:
            self.proxy_answers = {
                key: each for key, each in self.proxy_answers.items() if post.re not in (key, each.answer)
            }

    def note_author(self, post: Post) -> None:
        """Bring `members` and `newest` up to this post."""
        if post.is_history:
            return
        posted = post.time.timestamp() if post.time else 0.0
        if post.sealed and post.time:
            self.newest = (posted, utc_offset_of(post))
        key = name_key(post.author)
        if not key:
            return
        member = self.members.get(key) or Member(name=post.author, posted=posted)
        is_run = member.is_run or (post.kind == "taking" and RUN in post.fields)
        left = post.kind == "leave" and not is_run
        member = member._replace(posted=posted, left=left, is_run=is_run, is_carried=post.carried)
        if post.kind == "join":
            member = member._replace(has_joined=True, task=gist(post.body, GIST_WIDTH), topics=post.listed("topics"))
        self.members[key] = member

    def take_effect(self, post: Post, position: int = 0) -> list[str]:
        """Apply a post to the items and claims, and return the ids of those it changed. `position` is as in `Claim`."""
        changed = []
        if post.re:
            before = self.takings.of(post.re)
            changed += self.respond(post)
            changed += self._move_files_of_task(post, before) if changed else []
            self._note_on_job(post)
        if post.kind in ("task", "request", "job") or (changed and self._is_in_outline(post.re or "")):
            self._outline = None
        if post.kind in OPENING:
            self.items[post.id] = item_opened_by(post)
            if post.id not in self.asks.by_id:
                self.asks.open(post)
            self._follow_ask(post.id)
        elif post.kind == "job" and post.sealed:
            name = post.fields.get("job", "")
            self.jobs[name] = self.jobs.get(name, Job(name)).after(post)
        elif post.kind == "renewal":
            changed += self.holdings.renew(post) + self.takings.renew(post)
        elif post.kind == "leave" and post.sealed and not self.is_run(post.author):
            changed += self._leave(post)
        elif post.paths and post.kind in MOVING_PATHS and post.kind != "taking":
            changed += self.holdings.move_paths(post, position)
        return changed

    def respond(self, post: Post) -> list[str]:
        """Apply a post to the open item, or the ended task, that it is `re`."""
        target = post.re or ""
        if target in self.takings.ended and post.kind == "skip":
            return self.takings.skip(target)
        if target in self.takings.ended and post.kind == "redo":
            self.items[target] = self.takings.send_back(target)
        return self._close_or_pass_on(self.items[target], post) if target in self.items else []

    def _note_on_job(self, post: Post) -> None:
        """Note on its job what a post about a task says of where the work is."""
        fields = post.fields
        if job := self.jobs.get(fields.get(TASK, "").rpartition("/")[0]):
            if "landed" in fields:
                job = job._replace(landed_on=fields["landed"], landed=fields.get("commit", ""))
            elif post.kind == "result" and "commit" in fields and job.is_where(fields):
                job = job._replace(early=fields["commit"], is_early_checked="clean" in fields)
            self.jobs[job.name] = job._replace(is_spread=job.is_spread or "elsewhere" in fields)

    def _is_in_outline(self, post_id: str) -> bool:
        """Whether a change to this post may change the outline."""
        if self._outline is None or post_id in self.items.tasks or post_id in self.takings.ended:
            return True
        other = self.items.others.get(post_id)
        return (other is not None and other.kind == "request") or post_id in (
            *self._outline.behind,
            *self._outline.unblocked,
        )

    def _move_files_of_task(self, post: Post, before: Work) -> list[str]:
        """Let a taking that has won hold its paths, and free those of the taking that the post has ended."""
        after, changed = self.takings.of(post.re or ""), []
        if post.kind in ("submission", "rejection"):
            return self.holdings.last_until(after.taking, after.renewed_to)
        if after.taking == post.id and post.paths:
            changed += self.holdings.move_paths(post, position=0)
        if after.taking != before.taking or after.is_given_up:
            changed += self.holdings.end(before.taking)
        return changed

    def _leave(self, post: Post) -> list[str]:
        owned = self.takings.owned_by(post.author).values()
        changed = self.takings.end_leases(post.author)
        if HOST_DIED in post.fields:
            return changed + self.holdings.end_leases(
                post.author, but={work.taking for work in owned if work.submission}
            )
        return changed + [each for work in owned if not work.submission for each in self.holdings.end(work.taking)]

    def _close_or_pass_on(self, item: Item, post: Post) -> list[str]:
        if post.kind == "note":
            return self._note_correction(item, post)
        is_closing = closes(post, item, item.to)
        if post.id in self.corrections.retractions:
            # The item is open again, but whoever had taken it let go of it.
            had_owner = is_closing and item.id in self.takings.work
            if had_owner:
                del self.takings.work[item.id]
            return [item.id] if had_owner else []
        if is_closing:
            del self.items[item.id]
            self.asks.close(item.id, post)
            self._follow_ask(item.id)
            if item.kind in ("task", "request"):
                self.takings.close(item, post)
            elif proxy_answer := _proxy_answer_to(item, post):
                self.proxy_answers[item.id] = proxy_answer
            return [item.id]
        if post.kind == "amendment" and item.kind == "task":
            self.items[item.id] = amended(item, post)
            return [item.id]
        if post.kind == "handoff":
            self.items[item.id] = item._replace(to=addressees_after(post, item.to))
            return [item.id]
        if item.kind not in ("task", "request") or not post.sealed:
            return []
        if item.kind == "task" and post.kind in ("taking", "failure", "redo") and item.corrections:
            # They were about what went before.
            self.items[item.id] = item._replace(corrections=())
        return self.takings.follow(item, post)

    def _note_correction(self, item: Item, note: Post) -> list[str]:
        """Keep what the item's author, or whoever failed at it, has added since. It may change the answer."""
        work = self.takings.of(item.id)
        speakers = map(name_key, (item.author, *([work.owner] if work.has_failed else [])))
        if not note.sealed or name_key(note.author) not in speakers:
            return []
        corrections = (*item.corrections, (note.id, headline(note, _CORRECTION_WIDTH)))
        self.items[item.id] = item._replace(corrections=corrections[-_CORRECTIONS_KEPT:])
        return [item.id]

    def _follow_ask(self, post_id: str) -> None:
        """If this post is an ask, bring its asker's leases up to it."""
        if ask := self.asks.by_id.get(post_id):
            self.holdings.follow_asks(ask.asker)
            self.takings.follow_asks(ask.asker)


def closes(post: Post, target: Item | Post, to: Iterable[str]) -> bool:
    """Whether a post closes the open `target` that it is `re`, which is now for those in `to`."""
    is_resolution = post.kind == "resolution"
    if not is_resolution and post.kind not in kind_named(target.kind).closed_by:
        return post.kind == "retraction"
    if target.people:
        entitled = [*target.people, *to, *([target.author] if is_resolution else [])]
        return post.is_by_person or name_key(post.author) in map(name_key, entitled)
    return is_resolution or target.kind not in ASKING or may_answer(post.author, target.author, to)


def addressees_after(post: Post, to: tuple[str, ...]) -> tuple[str, ...]:
    """Whom an item is for once this post has named it, given whom it was for until then."""
    return post.to if post.kind == "handoff" and post.to else to


def _proxy_answer_to(item: Item, closer: Post) -> ProxyAnswer | None:
    """The proxy answer that `closer` gives, if it is one.

    None if the question's asker, one of its addressees or a person closed it.
    """
    is_theirs = name_key(closer.author) == name_key(item.author) or item.is_for(closer.author) or closer.is_by_person
    if not item.is_persons_question or item.people or is_theirs or closer.kind == "retraction":
        return None
    return ProxyAnswer(closer.id, closer.author, item.gist, headline(closer, GIST_WIDTH))


def _ended_from_json(row: list[Any]) -> Ended:
    return Ended(item_from_json(row[0]), *row[1:])
