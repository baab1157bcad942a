"""Whom a new post goes to, and warning its sender of those who will not see it soon."""

from collections.abc import Iterator

from board.actions import naming
from board.actions.context import Context
from board.actions.team.presence import GONE, IDLE, Agent, agents
from board.actions.waiting import all_waits
from board.document.model import Post
from board.document.names import HUMAN, is_name, is_person, name_key
from board.document.times import write_duration
from board.errors import retried
from board.state.audience import audience
from board.state.waits import deadlock_closed_by
from board.store.store import View
from board.wording import listed, suggestion

# These are for the author of the post that they name, with no `--to`.
_RESPONSES = ("answer", "note", "result", "error")


def back_to_author(target: Post, me: str) -> tuple[str, ...]:
    """Whom a response goes to unless it says otherwise. A handwritten author may be no name that can be written."""
    if is_name(target.author) and name_key(target.author) != name_key(me):
        return (target.author,)
    return ()


def trace_field(target: Post | None) -> dict[str, str]:
    """The field that keeps a reply to a typed message in the same run."""
    return {"trace": target.trace} if target and target.trace else {}


def _names_anyone(post: Post) -> bool:
    """Whether a post may be meant for someone in particular: by name, by topic, as a response, or as one of all."""
    return bool(post.to or post.re or post.is_to_all or "topic" in post.fields or "@" in post.body)


@retried
def warn_about(context: Context, posted: Post) -> None:
    """Say so if those whom a post is for will not see it soon, or if it closed a circle of waiting."""
    if not _names_anyone(posted):
        return
    with context.store.read() as view:
        warnings = [*_out_of_reach(context, view, posted), *_deadlock(context, view, posted)]
    for warning in warnings:
        context.warn(warning)


def _out_of_reach(context: Context, view: View, posted: Post) -> Iterator[str]:
    others = {name_key(each.name): each for each in agents(context, view) if not context.caller.is_named(each.name)}
    for name in _named(context, view, posted):
        if agent := others.get(name_key(name)):
            yield from _about_agent(context, view, agent)
        else:
            yield from _about_stranger(context, view, name, [each.name for each in others.values()])
    humans = context.settings.humans
    present = [agent for agent in others.values() if agent.activity != GONE and not is_person(agent.name, humans)]
    if posted.is_to_all:
        yield from _about_everyone(posted, present)
    elif topic := posted.fields.get("topic"):
        members = (view.state.members.get(name_key(agent.name)) for agent in present)
        if not posted.to and not any(name_key(topic) in map(name_key, each.topics) for each in members if each):
            yield f"Nobody here has joined the topic {topic}; it is delivered to those who do."


def _named(context: Context, view: View, posted: Post) -> list[str]:
    """The other agents whom the post is meant for, as they are called now."""
    names, members = list(posted.to), view.state.members
    if posted.kind in _RESPONSES and (target := view.posts.get(posted.re or "")):
        names += back_to_author(target, posted.author)
    if "@" in posted.body:
        names += [members[key].name for key in sorted(audience(posted, (), members)) if key in members]
    by_key = {name_key(name): name for name in (_present_name(view, name) for name in reversed(names))}
    others = (name for name in reversed(by_key.values()) if not context.caller.addressed_as([name]))
    return [name for name in others if not is_person(name, context.settings.humans)]


def _present_name(view: View, name: str) -> str:
    sessions = view.sessions.with_name(name)
    if any(name_key(session.name or "") == name_key(name) for session in sessions):
        return name
    renamed = (session.name for session in sessions if name_key(name) in map(name_key, session.former_names))
    return next(renamed, None) or name


def _about_agent(context: Context, view: View, agent: Agent) -> Iterator[str]:
    if agent.activity == IDLE and agent.why_not_woken:
        yield f"{agent.name} is idle and will not be woken: {agent.why_not_woken}. The post waits for their next turn."
    elif agent.activity == GONE:
        member = view.state.members.get(name_key(agent.name))
        if agent.state == GONE and agent.seen and not (member and member.left):
            quiet = write_duration(context.now() - agent.seen.timestamp())
            yield f"{agent.name} has been gone for {quiet}; it is delivered if they come back."
        else:
            yield _has_left(agent.name)


def _about_stranger(context: Context, view: View, name: str, known: list[str]) -> Iterator[str]:
    """The warning for a name that is not among the agents. It may still be that of a session that never posted."""
    its_sessions = view.sessions.with_name(name)
    if not its_sessions:
        hint = suggestion(name, [*known, HUMAN])
        yield f"Nobody named {name} has been here yet; it is delivered if they come.{hint}"
    elif not any(naming.is_live(view, session, context.now()) for session in its_sessions):
        yield _has_left(name)


def _has_left(name: str) -> str:
    return f"{name} has left; it is delivered if they come back."


def _about_everyone(posted: Post, present: list[Agent]) -> Iterator[str]:
    if not present:
        yield "No other agent is here; it is delivered to those who come."
    idle = [
        agent.name for agent in present if agent.activity == IDLE and (agent.why_not_woken or not posted.is_by_person)
    ]
    if idle:
        yield f"Idle, and not woken by this post: {listed(idle)}. It waits for their next turn."


def _deadlock(context: Context, view: View, posted: Post) -> list[str]:
    if posted.kind != "blocker" and "needs" not in posted.fields:
        return []
    waits = all_waits(context, view)
    for wait in waits:
        if wait.post == posted.id and (circle := deadlock_closed_by(wait, waits)):
            return [f"Deadlock: {circle.describe()}"]
    return []
