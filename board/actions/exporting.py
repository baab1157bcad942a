"""A request as a file, for an agent that has only git and files."""

from __future__ import annotations

import os
import re
from itertools import count

import mdformat
from jinja2 import Environment, StrictUndefined

from board.actions.session import Session
from board.document.model import Post
from board.document.names import name_key
from board.document.text import code_span, gist, longest_run, printable
from board.errors import InvalidInput
from board.storage import files
from board.storage.templates import template
from board.storage.view import View


def export(session: Session, post_id: str, folder: str) -> list[str]:
    """One file for each addressee. An earlier one to the same agent is kept as `-v1`, `-v2` and so on."""

    def gather(view: View) -> tuple[Post, list[Post]]:
        post = view.find(post_id)
        item = view.state.items.get(post.id)
        return view.of_items([item])[0] if item else post, view.posts(post.listed("needs"))

    request, needs = session.store.read(gather)
    if request.kind != "request" or not request.to:
        advice = "Make one with: board send request TEXT --to NAME"
        raise InvalidInput("not-a-request", f"{request.id} is not a request to someone. {advice}")
    if "type" in request.fields and (fault := session.schemas.fault_in(request)):
        raise InvalidInput("invalid-payload", f"{fault}. Send the request again.")
    folder = os.path.normpath(os.path.join(session.place.cwd, folder))
    try:
        os.makedirs(folder, exist_ok=True)
        return [
            _save(os.path.join(folder, f"FEEDBACK-{slug(name)}"), _feedback(request, needs, name))
            for name in request.to
        ]
    except OSError as error:
        raise files.unwritable(folder, error) from None


def slug(name: str) -> str:
    """A name as part of a file's."""
    return re.sub(r"\W+", "-", name_key(name)).strip("-") or "agent"


def _feedback(request: Post, needs: list[Post], name: str) -> bytes:
    response = (
        template("INTEGRATION-RESPONSE.md").replace("{{The request's id}}", request.id).replace("{{Your name}}", name)
    )
    depended_on = "\n".join(f"{post.id} {post.kind} by {post.author}: {gist(post.body, 200)}" for post in needs)
    page = Environment(undefined=StrictUndefined).from_string(template("FEEDBACK.md"))
    text = page.render(
        id=code_span(request.id),
        sender=code_span(request.author),
        name=code_span(name),
        time=request.time and request.time.isoformat(" "),
        due=request.fields.get("due") and code_span(request.fields["due"]),
        request=_fenced(request.body, "markdown"),
        payload=request.payload_text and _fenced(request.payload_text, "json"),
        needs=depended_on and _fenced(depended_on, "text"),
        response=_fenced(response.strip(), "markdown"),
        status_file=code_span(f"STATUS-{slug(name)}.md"),
    )
    return mdformat.text(text).encode()


def _fenced(text: str, language: str) -> str:
    """In a fence, mdformat leaves commands, globs and list numbers exactly as they were sent."""
    fence = "`" * max(3, longest_run(text) + 1)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def _save(stem: str, data: bytes) -> str:
    path = f"{stem}.md"
    if os.path.lexists(path) and files.read(path) != data:
        os.rename(path, next(old for number in count(1) if not os.path.lexists(old := f"{stem}-v{number}.md")))
    files.replace(path, data)
    return path
