"""`board takeover`: moving another agent's tasks, claims and open questions to the caller."""

import os
from typing import Any, NamedTuple

from board.actions.claims.claim import claim_free_paths
from board.actions.claims.own_claims import adopt_name, append_taking, paths_of
from board.actions.claims.worktrees import checkout_fields, worktree_at
from board.actions.context import Context
from board.actions.landing.checkout import checkout_of
from board.actions.tasks.offers import plan_for, tasks_of
from board.actions.team.presence import agents, is_active
from board.document.model import Item, Post
from board.document.names import addressees, check_name, is_person, name_key
from board.errors import InvalidInput, Refused
from board.state.claims import overlap
from board.state.plan import SUBMITTED
from board.state.task import Task
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, quoted, suggestion


class Takeover(NamedTuple):
    """What has passed to the caller, and where the other's work lies, as far as this machine knows."""

    name: str
    tasks: list[Task]
    paths: list[str]
    questions: list[Post]
    last_said: Post | None
    worktree: str | None
    branch: str | None
    commit: str | None
    uncommitted: list[str]

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "tasks": [task.to_json() for task in self.tasks],
            "questions": [post.to_json() for post in self.questions],
            "last_said": self.last_said.to_json() if self.last_said else None,
        }


def takeover(context: Context, given: str, force: bool) -> Takeover:
    name = check_name(given)
    context.require_name()
    if context.caller.addressed_as([name]):
        raise InvalidInput("bad-usage", f"You are {context.me}. Name the agent whose work you take over.")
    if is_person(name, context.settings.humans) and not context.is_person:
        ask = f"board post question TEXT --to {quoted(name)}{as_option(context.me)}"
        raise Refused("not-yours", f"{name} is a person, and what is theirs is not taken over. Ask them: {ask}")
    adopt_name(context)
    found = context.write(lambda tx: _move_work(context, tx, name, force), exclusive=True)
    if found.worktree is None or not os.path.isdir(found.worktree):
        return found
    where = checkout_fields(found.worktree)
    uncommitted = sorted(worktree_at(found.worktree, found.worktree).uncommitted())
    return found._replace(branch=where.get("branch", found.branch), commit=where.get("commit"), uncommitted=uncommitted)


def _move_work(context: Context, tx: Transaction, name: str, force: bool) -> Takeover:
    state, now = tx.state, context.now()
    owed = [item for item in state.open_items(now, with_tasks=True) if item.is_for(name)]
    name = _spelling(context, tx, name, is_addressed=bool(owed), force=force)
    # Nobody reviews their own work, and what is submitted needs nobody, so such tasks stay behind.
    plan = plan_for(context, tx)
    left_behind = {item.id for item in plan.items if plan.is_review_of_own(item, context.caller.addressed_as)}
    left_behind |= {item.id for item in plan.items if plan.readiness(item).state == SUBMITTED}
    owed = [item for item in owed if item.id not in left_behind]
    taken = {task_id: work for task_id, work in state.takings.owned_by(name).items() if task_id not in left_behind}
    branches = [post.fields.get("branch") for post in tx.posts.with_ids([work.taking for work in taken.values()])]
    last_said = tx.posts.latest_by([name], ("status", "note", "drop", "failure"), limit=1)
    staying = {state.takings.of(task_id).taking for task_id in left_behind}
    claimed = paths_of(claim for claim in state.claims_of(name) if claim.id not in staying)

    for item in owed:
        _pass_on(context, tx, item, name)
    tx.leases.drop_holds(name)
    of_its_tasks = [path for task_id in taken for path in tx.state.items[task_id].paths]
    paths = _not_held_by_others(context, tx, name, [*claimed, *of_its_tasks])
    for item in map(state.items.__getitem__, taken):
        append_taking(context, tx, item, [path for path in item.paths if path in paths], checkout_of(context.place))
    if rest := [path for path in paths if path in paths_of(state.claims_of(name))]:
        claim_free_paths(context, tx, rest, why=f"taken over from {name}", takes=True)

    posts = tx.posts.with_ids(list(dict.fromkeys([*taken, *(item.id for item in owed)])))
    work = [post for post in posts if post.kind == "task" or post.id in taken]
    return Takeover(
        name=name,
        tasks=tasks_of(tx, plan_for(context, tx), work),
        paths=paths,
        questions=[post for post in posts if post not in work],
        last_said=next(iter(last_said), None),
        worktree=tx.sessions.agent(name).worktree,
        branch=next(filter(None, reversed(branches)), None),
        commit=None,
        uncommitted=[],
    )


def _spelling(context: Context, view: View, name: str, is_addressed: bool, force: bool) -> str:
    """The name as its agent writes it. Refuses one that is unknown, or whose agent is still at work."""
    everyone = agents(context, view)
    agent = next((each for each in everyone if name_key(each.name) == name_key(name)), None)
    if agent is None and not is_addressed:
        hint = suggestion(name, [each.name for each in everyone]) or " See: board status"
        raise InvalidInput("unknown-agent", f"Nobody named {name} has been here.{hint}")
    if agent and is_active(context, view, name) and not force:
        again = f"board takeover {quoted(agent.name)} --force{as_option(context.me)}"
        raise Refused("holder-active", f"{agent.name} is still active. Ask them, or run: {again}")
    return agent.name if agent else name


def _pass_on(context: Context, tx: Transaction, item: Item, name: str) -> None:
    to = addressees(context.me if name_key(each) == name_key(name) else each for each in item.to)
    context.append(tx, "handoff", is_rate_limited=False, re=item.id, to=to, body=f"taken over from {name}")


def _not_held_by_others(context: Context, view: View, name: str, paths: list[str]) -> list[str]:
    """The paths that no third agent holds. One may have claimed what had lapsed."""
    third = [claim for claim in context.claims(view) if not claim.is_held_by(name) and not claim.is_held_by(context.me)]
    held = paths_of(third)
    return [path for path in dict.fromkeys(paths) if not overlap([path], held, context.place.folds_case)]
