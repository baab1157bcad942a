"""`board export`: a request as a file, for an agent that has only git and files."""

import os
import re

from board.actions.context import Context
from board.document.model import Post
from board.document.names import name_key
from board.document.text import code_span, gist, longest_backtick_run, printable
from board.errors import InvalidInput
from board.store import files
from board.store.links import check_links
from board.store.payloads import fault_in
from board.store.permissions import make_folders, mode_for_copies
from board.store.templates import template


def export(context: Context, post_id: str, folder: str) -> list[str]:
    """Write a request as one file for each addressee. Returns their paths."""
    with context.store.read() as view:
        post = view.posts.find(post_id)
        request, needs = post, view.posts.with_ids(post.listed("needs"))
    addressees = request.item.to if request.item else request.to
    if request.kind != "request" or not addressees:
        advice = "Make one with: board send request TEXT --to NAME"
        raise InvalidInput("not-a-request", f"{request.id} is not a request to someone. {advice}")
    if fault := fault_in(context.store, request):
        raise InvalidInput("invalid-payload", f"{fault}. Send the request again.")
    folder = os.path.normpath(os.path.join(context.place.cwd, folder))
    check_links(folder)
    mode = mode_for_copies(context.place)
    try:
        make_folders(folder)
        return [_save(folder, name, _feedback(request, needs, name), mode) for name in addressees]
    except OSError as error:
        raise files.unwritable(folder, error) from None


def slug(name: str) -> str:
    """An agent's name in a form that can be part of a file's name."""
    return re.sub(r"\W+", "-", name_key(name)).strip("-") or "agent"


def _feedback(request: Post, needs: list[Post], name: str) -> bytes:
    """The text of the file that hands a request to one addressee."""
    import mdformat
    from jinja2 import Environment, StrictUndefined

    response = template("INTEGRATION-RESPONSE.md")
    response = response.replace("{{The request's id}}", request.id).replace("{{Your name}}", name)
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
    """The text in a code fence, where mdformat leaves commands, globs and list numbers exactly as they were sent."""
    fence = "`" * max(3, longest_backtick_run(text) + 1)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def _save(folder: str, name: str, data: bytes, mode: int | None) -> str:
    """Write an agent's file, and return its path. An earlier one is kept as `-v1`, `-v2` and so on."""
    stem = os.path.join(folder, f"FEEDBACK-{slug(name)}")
    path = f"{stem}.md"
    if os.path.islink(path) or (os.path.exists(path) and files.read(path) != data):
        version = 1
        while os.path.lexists(f"{stem}-v{version}.md"):
            version += 1
        os.rename(path, f"{stem}-v{version}.md")
    files.replace(path, data, mode=mode)
    return path
