"""What the reader can do from the view, as calls to the library."""

from __future__ import annotations

from board import records
from board.api import Board
from board.cli.live.composer import Draft, Purpose
from board.display.posts import action_on, receipt
from board.document.model import Post
from board.document.names import means_everyone
from board.document.text import gist
from board.state.claims import Claim
from board.wording import listed


class Desk:
    def __init__(self, board: Board) -> None:
        self._board = board

    def answering(self, post: Post) -> Purpose:
        """A request of the reader's gets its result, and anything else a reply."""
        action = action_on(post, self._board.agent)

        def answer(draft: Draft) -> str:
            if action and action.kind == "result":
                verdict = draft.to if action.needs_verdict else None
                return _receipt(self._board.send("result", draft.text, re=post.id, verdict=verdict))
            return _receipt(self._board.reply(post.id, draft.text))

        if action and action.needs_verdict:
            return Purpose(f"Answer {_name_of(post)}", answer, to="ALL PASSING", to_label="Verdict", post_id=post.id)
        return Purpose(f"Answer {_name_of(post)}", answer, post_id=post.id)

    def resolving(self, post: Post) -> Purpose:
        title = f"Resolve {_name_of(post)}, with a reason or none"
        return Purpose(title, lambda draft: _receipt(self._board.resolve(post.id, draft.text)), post_id=post.id)

    def posting(self, to: str) -> Purpose:
        def post(draft: Draft) -> str:
            names = [name.strip() for name in draft.to.split(",") if name.strip()]
            return _receipt(self._board.post("status", draft.text, to=names or "all"))

        return Purpose("Post" if means_everyone(to) else f"Post to {gist(to, 40)}", post, to=to)

    def deciding(self) -> Purpose:
        return Purpose("Record a decision", lambda draft: _receipt(self._board.post("decision", draft.text)))

    def adding_task(self) -> Purpose:
        def add(draft: Draft) -> str:
            return f"Added task {self._board.tasks.add(draft.text, to=draft.to or ()).id}"

        return Purpose("Add a task, for one agent or any", add, to="")

    def free(self, claim: Claim) -> str:
        self._board.free(records.Claim(claim))
        return f"Freed {listed(claim.paths, 3)}"

    def mark_read(self, post: Post) -> str:
        self._board.read(post.id, limit=0)
        return ""


def _name_of(post: Post) -> str:
    return f"{post.kind} {post.id} of {gist(post.author, 30)}"


def _receipt(posted: records.Post) -> str:
    return receipt(records.unwrap(posted))
