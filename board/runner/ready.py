"""Which tasks a run starts next, taking them for their agents, and whether waiting can bring more."""

from collections.abc import Container, Iterator, Sequence

from board.actions.claims.own_claims import append_taking
from board.actions.landing.needed_code import out_of_reach, work_before
from board.actions.tasks.offers import plan_for
from board.actions.tasks.order import followers
from board.actions.team.presence import GONE, agents
from board.document.model import Item
from board.document.names import is_person, name_key
from board.runner import standing
from board.runner.job import RunningJob
from board.runner.workspace import Workspace
from board.state.plan import READY, SUBMITTED, TAKEN, Plan
from board.store.store import View
from board.store.transaction import Transaction


def own_tasks(job: RunningJob, view: View) -> list[Item]:
    """The tasks that are the run's agents', even if a lease has run out."""
    items = (view.state.items[task_id] for task_id in view.state.takings.work)
    return [item for item in items if item.job == job.name and standing.is_ours(job.context, view, item)]


def to_go_on_with(job: RunningJob, view: View, passed_over: Container[str]) -> list[Item]:
    """Those of them that call for another turn."""
    own = [item for item in own_tasks(job, view) if item.id not in passed_over]
    plan = _plan(job, view, [item.id for item in own])
    held = [item for item in own if plan.readiness(item).state in (TAKEN, SUBMITTED)]
    return [item for item in held if standing.is_submitted(view, item) or not _is_waiting(job, view, item)]


def to_take(job: RunningJob, view: View, passed_over: Container[str]) -> Iterator[Item]:
    """The ready tasks, best first. One that an agent of the run has begun comes before all others."""
    own = [item.id for item in own_tasks(job, view)]
    plan = _plan(job, view, list(dict.fromkeys([*own, *view.state.outline.unblocked])))
    for item in plan.items:
        is_open = item.job == job.name and item.id not in passed_over and _is_ready(job, plan, item)
        if is_open and not _is_waiting(job, view, item) and not _lacks_code(job, view, item):
            yield item


def take(job: RunningJob, items: Sequence[Item]) -> list[Item]:
    """Take those of these tasks that are still ready, each for its own agent, in one write."""
    if not items:
        return []
    tip = job.tip()

    def decide(tx: Transaction) -> list[Item]:
        taken = []
        for item in filter(None, (tx.state.items.get(each.id) for each in items)):
            if _is_ready(job, _plan(job, tx, [item.id]), item):
                here = Workspace(job.context, item.job, item.label).checkout_at(tip)
                append_taking(standing.as_agent_of(job.quiet_context, item), tx, item, item.paths, here, is_run=True)
                taken.append(item)
        return taken

    return job.quiet_context.write(decide, exclusive=True)


def worth_waiting_for(job: RunningJob, view: View, given_up: Container[str]) -> list[Item]:
    """The tasks that someone is at, or that the run may yet start without being started again."""
    context = job.context
    plan = plan_for(job.quiet_context, view)
    here = {name_key(agent.name) for agent in agents(context, view) if agent.activity != GONE}
    is_anyone_here = any(not (view.state.is_run(name) or is_person(name, context.settings.humans)) for name in here)

    def is_stuck(item: Item) -> bool:
        if item.to:
            return not any(name_key(name) in here or is_person(name, context.settings.humans) for name in item.to)
        if item.job != job.name:
            return not is_anyone_here
        return not job.config.push and _lacks_code(job, view, item)

    stuck = {item.id for item in plan.items if item.id in given_up}
    stuck.update(item.id for item in plan.ready(plan.items) if is_stuck(item))
    stuck.update(item.id for item in followers(view.state, stuck, through_open=True))
    hopeful = (item for item in plan.can_come(plan.items) if item.job == job.name and item.id not in stuck)
    return [item for item in hopeful if not item.to or plan.readiness(item).state in (TAKEN, SUBMITTED)]


def _plan(job: RunningJob, view: View, ids: Sequence[str]) -> Plan:
    """The plan as a new worktree sees it, where nobody's automatic holds count."""
    handed_in = {each.taking for each in view.submissions.all()}
    context = job.context
    return Plan(view.state, context.now(), context.claims(view), context.place.folds_case, handed_in).among(ids)


def _is_ready(job: RunningJob, plan: Plan, item: Item) -> bool:
    is_agent = standing.as_agent_of(job.context, item).caller.addressed_as
    is_for_another = (item.to and not is_agent(item.to)) or plan.kept_for_another(item, is_agent)
    return not is_for_another and plan.readiness(item).state == READY


def _is_waiting(job: RunningJob, view: View, item: Item) -> bool:
    return standing.is_ours(job.context, view, item) and bool(
        standing.awaited(standing.as_agent_of(job.context, item), view)
    )


def _lacks_code(job: RunningJob, view: View, item: Item) -> bool:
    return bool(out_of_reach(job.quiet_context, work_before(view, item), for_new_worktree=True))
