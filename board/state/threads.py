"""A whole board as conversations, and what became of each question and decision."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from board.document.model import Post
from board.state.replay import Replay


class Decision(NamedTuple):
    """`state` is `in force`, `superseded` or `lapsed`."""

    post: Post
    state: str
    successor: str | None


def threads(replay: Replay) -> list[list[Post]]:
    """Every post once, under the post that began its thread. A renewal goes with the claim that it renews."""
    known = replay.document.by_id
    parents = {post.id: claim for claim, trail in replay.trails.items() for post in trail if post.kind == "renewal"}
    parents |= {post.id: post.re for post in replay.posts if post.re is not None and post.re in known}
    roots = _roots(parents)
    found = {post.id: [post] for post in replay.posts if roots.get(post.id, post.id) == post.id}
    for post in replay.posts:
        if post.id not in found:
            found[roots[post.id]].append(post)
    return list(found.values())


def decisions(replay: Replay, now: float) -> list[Decision]:
    made = [post for post in replay.posts if post.kind == "decision"]
    successors = {post.re: post.id for post in made}

    def state(post: Post) -> str:
        if post.id in successors:
            return "superseded"
        return "lapsed" if post.until and post.until.timestamp() <= now else "in force"

    return [Decision(post, state(post), successors.get(post.id)) for post in made]


def _roots(parents: Mapping[str, str]) -> dict[str, str]:
    """Typed posts can name a later post, or each other, so a walk also stops where it meets itself."""
    roots: dict[str, str] = {}
    for here in parents:
        walked = set()
        while here in parents and here not in roots and here not in walked:
            walked.add(here)
            here = parents[here]
        roots |= dict.fromkeys(walked, roots.get(here, here))
    return roots
