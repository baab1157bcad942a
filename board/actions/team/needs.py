"""What needs the reader, with all that this machine knows beyond the file."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from board.actions.context import Context
from board.actions.landing.queue import pending
from board.actions.landing.unmerged import unmerged_jobs
from board.actions.posts.people import reader_of, unseen_proxy_answers
from board.actions.team.presence import GONE, Agent
from board.document.model import Post
from board.document.names import name_key
from board.state.needs import Local, Need, needs_of
from board.state.waits import Deadlock
from board.store.store import View
from board.wording import quoted


class Needed(NamedTuple):
    """A need, and the post that it is about if there is one. A task's reads as the task now does."""

    need: Need
    post: Post | None

    def to_json(self) -> dict[str, Any]:
        """The post's own fields, which are there even without a post, and then the need's."""
        need = self.need
        post = self.post or Post("", need.event, need.who, None, body=need.text)
        added = {"event": need.event, "name": need.name, "matter": need.matter, "command": need.command or None}
        return post.to_json() | added | {"corrections": list(need.corrections)}


def local_facts(context: Context, view: View, agents: Sequence[Agent], deadlocks: Sequence[Deadlock]) -> Local:
    place, unseen = context.place, unseen_proxy_answers(view, context.settings.humans)
    return Local(
        gone={name_key(agent.name) for agent in agents if agent.activity == GONE},
        deadlocks=deadlocks,
        unmerged=unmerged_jobs(context, view.state),
        submitted={each.task: each.why for each in pending(view)},
        seen={each.answer for question, each in view.state.proxy_answers.items() if question not in unseen},
        option="" if place.is_main_board and place.project is place else f" --board {quoted(place.board)}",
    )


def needed(context: Context, view: View, local: Local, limit: int | None) -> tuple[list[Needed], list[Need]]:
    """The first `limit` of the reader's needs with their posts, and all of them without."""
    needs = needs_of(view.state, context.now(), reader_of(context), local)
    posts = view.posts.as_amended(view.posts.with_ids(list({need.post_id: None for need in needs[:limit]})))
    by_id = {post.id: post._replace(to=post.item.to) if post.item else post for post in posts}
    return [Needed(need, by_id.get(need.post_id)) for need in needs[:limit]], needs
