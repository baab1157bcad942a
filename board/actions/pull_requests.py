"""A pointer to a post, left on a pull request through `gh`."""

from __future__ import annotations

import os
import subprocess

from board.actions.session import Session
from board.document.model import Post
from board.document.text import code_span, gist

_SECONDS = 20


def leave_pointer(session: Session, post: Post, number: int) -> bool:
    # In code spans, a name or a text can mention nobody and link nothing.
    to = f" to {', '.join(map(code_span, post.to[:5]))}" if post.to else ""
    said = f": {code_span(gist(post.body, 120))}" if post.body else ""
    text = f"A {post.kind} on the agents' board, from {code_span(post.author)}{to}{said}\n\n`board read {post.id}`\n"
    try:
        done = subprocess.run(
            ["gh", "pr", "comment", str(int(number)), "--body-file", "-"],
            input=text.encode(),
            capture_output=True,
            cwd=session.place.worktree,
            env={**os.environ, "GH_PROMPT_DISABLED": "1"},
            timeout=_SECONDS,
        )
        problem = gist(done.stderr.decode(errors="replace"), 200) or "it failed" if done.returncode else ""
    except OSError as error:
        problem = f"it cannot be run ({error.strerror})"
    except subprocess.TimeoutExpired:
        problem = f"no answer within {_SECONDS}s"
    if problem:
        session.notify(f"{post.id} is posted, but pull request {number} got no comment. gh: {problem}")
    return not problem
