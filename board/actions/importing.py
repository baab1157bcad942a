"""Posting the files that an agent without the tool has written."""

from __future__ import annotations

import os
import re

from board.actions import messages, posting
from board.actions.exporting import slug
from board.actions.session import Session
from board.document.body import check_body
from board.document.forms import Form, named_ids
from board.document.merge import wording
from board.document.model import MAX_BODY_FILE_BYTES, Post
from board.document.names import check_name, name_key
from board.document.seal import short_hash
from board.document.text import NotText, decode
from board.document.verdicts import read_verdict, verdict_of
from board.errors import InvalidInput, Refused
from board.storage import archives
from board.storage.change import Change
from board.storage.view import View

_KINDS = {"response": "result", "question": "question", "status": "status"}


def import_file(session: Session, source: str, author: str | None, request_id: str | None, verdict: str | None) -> Post:
    """The post is in the name of the file's writer, and records who brought it."""
    text = check_body(_read(session, source))
    form, file = Form(text), re.split(r"[/\\:]", source)[-1]
    kind = _kind(file, form)
    if not text:
        raise InvalidInput("empty-text", f"{source} is empty, so there is nothing to post.")
    named = re.fullmatch(r"(?i)status[-_ ](.+)\.md", file)
    signed = author or (named and named[1]) or form.field("from|agent|author|worker|agent name")
    mentioned = named_ids(form.field("request|request id|re|in reply to") or "")

    def decide(change: Change) -> Post:
        asked = request_id or next((word for word in mentioned if not word.isalpha() or change.get(word)), None)
        request = posting.find_anywhere(session, change, asked) if asked and kind != "status" else None
        key = "file-" + short_hash("\n".join([kind, *wording(text)]))
        writer = _as_known(change, signed) if signed else None
        if earlier := _imported_before(session, change, key, writer, request):
            session.notify(f"This text was imported before, as {earlier.id}. Nothing was added.")
            return earlier
        writer = writer or _asked(session, change, request, kind)
        if kind == "question" and not request and len(owed := _owed(change, writer)) == 1:
            request = change.find(owed[0])
        fields = {"key": key} | ({"via": session.name} if session.name and session.name != writer else {})
        if kind == "result":
            fields["verdict"] = read_verdict(verdict) if verdict else verdict_of(form)
            request = _answered(change, request.id if request else _only_request(change, writer), writer)
        to = posting.author_of(request, writer) if request else ()
        if kind == "question" and not request:
            to = posting.recipients(
                [name for name in (form.field("to|for") or session.name or "",) if name and name != writer]
            )
        fields |= posting.inherited(request)
        return session.append(change, kind, author=writer, body=text, to=to, re=request and request.id, fields=fields)

    with messages.kept_if_rejected(session, signed or session.name or "", {"file": source, "text": text}):
        return session.write(decide, create=kind != "result")


def _read(session: Session, source: str) -> str:
    path = os.path.join(session.place.cwd, source)
    try:
        if ":" in source and not os.path.lexists(path) and not os.path.splitdrive(source)[0]:
            data = _from_git(session, source)
        else:
            with open(path, "rb") as file:
                data = file.read(MAX_BODY_FILE_BYTES + 1)
        if len(data) > MAX_BODY_FILE_BYTES:
            raise InvalidInput("too-large", f"{source} is over the 64 KiB of a post. Post its path instead.")
        return decode(data)
    except OSError as error:
        raise InvalidInput("unreadable", f"Cannot read {source}: {error.strerror}. Give FILE or REV:FILE.") from None
    except NotText as error:
        raise InvalidInput("not-text", f"{source}: line {error.line} {error.cause}.") from None


def _from_git(session: Session, source: str) -> bytes:
    from board.storage.git import Git

    revision, _, path = source.partition(":")
    git = Git(session.place.worktree)
    path = session.place.inside(path) or path if path.startswith(("./", "../")) else path
    commit = git.resolve(revision)
    if not path or path.startswith(("/", "..")) or (data := git.files(commit, [path]).get(path)) is None:
        raise InvalidInput("unreadable", f"{revision} has no file {path}. Run `git fetch`, or check the path.")
    return data


def _kind(file: str, form: Form) -> str:
    for said in (file.lower()[:6], file.lower(), form.title):
        if kind := next((kind for word, kind in _KINDS.items() if word in said), None):
            return kind
    names = "INTEGRATION-RESPONSE.md, INTEGRATION-QUESTIONS.md or STATUS-<name>.md"
    raise InvalidInput("unknown-file", f"Cannot tell what {file} is. Name it {names}.")


def _as_known(view: View, signed: str) -> str:
    """The name as the board spells it."""
    signed = re.sub(r"\s*[(|].*", "", signed.partition("\n")[0]).strip("`*@ ")
    known = [name for item in view.state.items.values() for name in item.to]
    asked = len(known)
    known += [member.name for member in view.state.members.values()]
    same = [name for name in known if slug(name) == slug(signed)]
    # As in "Worker Docs", where a request is open for Docs.
    within = {name for name in known[:asked] if f"-{slug(name)}-" in f"-{slug(signed)}-"}
    return check_name(same[0] if same else within.pop() if len(within) == 1 else signed)


def _asked(session: Session, view: View, request: Post | None, kind: str) -> str:
    """An unsigned file is from the only agent who was asked, or else the caller's own."""
    requests = [item for item in view.state.items.values() if item.kind == "request" and kind != "status"]
    asked = [name for item in requests if not request or item.id == request.id for name in item.to]
    asked = asked or list(request.to if request else ())
    if len(set(map(name_key, asked))) == 1:
        return asked[0]
    if session.name and (name_key(session.name) in map(name_key, asked) or not (asked or kind == "result")):
        return session.name
    raise InvalidInput("no-name", "The file does not say who wrote it. Add --from NAME.")


def _answered(view: View, request_id: str, writer: str) -> Post:
    try:
        return messages.request_for(view, request_id, writer)
    except Refused as refusal:
        whose = refusal.message.partition(". ")[0]
        raise Refused(
            refusal.code, f"{whose}, and the file is from {writer}. If that is wrong, add --from NAME."
        ) from None


def _owed(view: View, writer: str) -> list[str]:
    return [item.id for item in view.state.items.values() if item.kind == "request" and item.is_for(writer)]


def _only_request(view: View, writer: str) -> str:
    if len(owed := _owed(view, writer)) != 1:
        has = f"{writer} has these open: {', '.join(owed[:5])}" if owed else f"none is open for {writer}"
        raise InvalidInput("which-request", f"The file names no request, and {has}. Add --re ID.")
    return owed[0]


def _imported_before(session: Session, view: View, key: str, writer: str | None, request: Post | None) -> Post | None:
    archived = archives.containing(session.place, f"key={key}")
    posts = [*view.select("key = ?", key), *(post for post in archived if post.fields.get("key") == key)]
    same = (post for post in posts if writer is None or name_key(post.author) == name_key(writer))
    return next((post for post in same if request is None or post.re == request.id), None)
