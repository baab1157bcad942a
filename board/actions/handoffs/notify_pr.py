"""`--notify-pr`: a pointer to a post, left on a pull request through `gh`."""

import os

from board.actions.context import Context
from board.document.headline import headline
from board.document.model import Post
from board.document.text import code_span, gist

_SECONDS = 20


def notify_pr(context: Context, post: Post, number: int) -> bool:
    """Leave a pointer to the post on a pull request. Returns whether the comment was left."""
    problem = _comment(context.place.worktree, int(number), _pointer(post))
    if problem:
        context.notify(f"{post.id} is posted, but pull request {number} got no comment. gh: {problem}")
    return problem is None


def _pointer(post: Post) -> str:
    # In code spans, a name or a text can mention nobody and link nothing.
    to = f" to {', '.join(map(code_span, post.to[:5]))}" if post.to else ""
    said = f": {code_span(headline(post, 120))}" if post.body else ""
    return f"A {post.kind} on the agents' board, from {code_span(post.author)}{to}{said}\n\n`board read {post.id}`\n"


def _comment(folder: str, number: int, text: str) -> str | None:
    """Run `gh pr comment`. Returns what went wrong, if anything did."""
    import subprocess

    try:
        done = subprocess.run(
            ["gh", "pr", "comment", str(number), "--body-file", "-"],
            input=text.encode(),
            capture_output=True,
            cwd=folder,
            env={**os.environ, "GH_PROMPT_DISABLED": "1"},
            timeout=_SECONDS,
        )
    except OSError as error:
        return f"it cannot be run ({error.strerror})"
    except subprocess.TimeoutExpired:
        return f"no answer within {_SECONDS}s"
    if done.returncode == 0:
        return None
    return gist(done.stderr.decode(errors="replace"), 200) or "it failed"
