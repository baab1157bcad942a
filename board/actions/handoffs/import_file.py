"""`board import`: posting the files that an agent without the tool has written."""

import os
import re

from board.actions.arguments import recipients
from board.actions.context import Context
from board.actions.handoffs.export import slug
from board.actions.handoffs.send import request_for
from board.actions.posts.addressees import back_to_author, trace_field
from board.actions.posts.history import find_anywhere
from board.document.body import check_body
from board.document.merge import wording
from board.document.model import MAX_BODY_FILE_BYTES, Post
from board.document.names import check_name, name_key, passes_for_person
from board.document.seal import short_hash
from board.document.text import NotText, decode
from board.errors import InvalidInput, Refused
from board.git.run import Git
from board.importing.forms import Form, named_ids
from board.importing.verdicts import read_verdict, verdict_of
from board.store import archives
from board.store.links import check_links
from board.store.payloads import kept_if_rejected
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import quoted

# A word in a file's name or title, and the kind of post that it makes the file.
_KIND_BY_WORD = {"response": "result", "question": "question", "status": "status"}


def import_file(
    context: Context, source: str, *, author: str | None, request_id: str | None, verdict: str | None
) -> Post:
    """Post a file's text. The post is in the name of the file's writer, and records who brought it."""
    file = _File(source, check_body(_read(context, source)))
    signed = author or file.signature

    def decide(tx: Transaction) -> Post:
        request = _named_request(context, tx, file, request_id)
        writer = _as_the_board_spells_it(tx, signed) if signed else None
        if earlier := _imported_before(context, tx, file, writer, request):
            context.notify(f"This text was imported before, as {earlier.id}. Nothing was added.")
            return earlier
        writer = writer or _likely_writer(context, tx, file, request)

        if author is None and not context.is_person and passes_for_person(writer, context.settings.humans):
            # Such files are written by agents, whoever imports them.
            advice = f"If they wrote it, they can import it with --from {quoted(writer)}"
            raise Refused("persons-name", f"{source} would be posted as {writer}, who is a person. {advice}")
        fields = {"key": file.key}
        if context.caller.name and context.caller.name != writer:
            fields["via"] = context.caller.name
        if file.kind == "result":
            fields["verdict"] = read_verdict(verdict) if verdict else verdict_of(file.form)
            request = _answered_request(tx, request, writer)
        elif file.kind == "question" and request is None:
            owed = _owed_requests(tx, writer)
            request = tx.posts.find(owed[0]) if len(owed) == 1 else None
        return context.append(
            tx,
            file.kind,
            author=writer,
            body=file.text,
            to=_addressees(context, file, request, writer),
            re=request.id if request else None,
            fields=fields | trace_field(request),
        )

    with kept_if_rejected(context.store, signed or context.caller.name or "", {"file": source, "text": file.text}):
        return context.write(decide, create=file.kind != "result")


class _File:
    """A file to import, with the kind and the writer that its name and text give."""

    def __init__(self, source: str, text: str) -> None:
        self.name = re.split(r"[/\\:]", source)[-1]
        self.text = text
        self.form = Form(text)
        self.kind = self._kind()
        if not text:
            raise InvalidInput("empty-text", f"{source} is empty, so there is nothing to post.")
        # The same words give the same key, so a second import adds nothing.
        self.key = "file-" + short_hash("\n".join([self.kind, *wording(text)]))

    @property
    def signature(self) -> str | None:
        if in_name := re.fullmatch(r"(?i)status[-_ ](.+)\.md", self.name):
            return in_name[1]
        return self.form.field("from|agent|author|worker|agent name")

    def _kind(self) -> str:
        name = self.name.lower()
        # First, because the rest of such a name is an agent's, and may hold any word.
        if name.startswith("status"):
            return "status"
        for text in (name, self.form.title):
            for word, kind in _KIND_BY_WORD.items():
                if word in text:
                    return kind
        names = "INTEGRATION-RESPONSE.md, INTEGRATION-QUESTIONS.md or STATUS-<name>.md"
        raise InvalidInput("unknown-file", f"Cannot tell what {self.name} is. Name it {names}.")


def _read(context: Context, source: str) -> str:
    path = os.path.join(context.place.cwd, source)
    check_links(path)
    has_drive = bool(os.path.splitdrive(source)[0])
    try:
        if ":" in source and not has_drive and not os.path.lexists(path):
            data = _from_git(context, source)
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


def _from_git(context: Context, source: str) -> bytes:
    revision, _, path = source.partition(":")
    if path.startswith(("./", "../")):
        path = context.place.inside(path) or path
    git = Git(context.place.worktree)
    commit = git.resolve(revision)
    is_in_repository = bool(path) and not path.startswith(("/", ".."))
    data = git.files(commit, [path]).get(path) if is_in_repository else None
    if data is None:
        raise InvalidInput("unreadable", f"{revision} has no file {path}. Run `git fetch`, or check the path.")
    return data


def _named_request(context: Context, view: View, file: _File, request_id: str | None) -> Post | None:
    """The request that `--re` names, or else the one that the file names."""
    if file.kind == "status":
        return None
    if not request_id:
        words = named_ids(file.form.field("request|request id|re|in reply to") or "")
        # A word of letters alone may be plain English.
        request_id = next((word for word in words if not word.isalpha() or view.posts.get(word)), None)
    return find_anywhere(context, view, request_id) if request_id else None


def _as_the_board_spells_it(view: View, signed: str) -> str:
    name = re.sub(r"\s*[(|].*", "", signed.partition("\n")[0]).strip("`*@ ")
    asked = [addressee for item in view.state.items.all() for addressee in item.to]
    for known in (*asked, *(member.name for member in view.state.members.values())):
        if slug(known) == slug(name):
            return check_name(known)
    # As in "Worker Docs", where a request is open for Docs.
    within = {known for known in asked if f"-{slug(known)}-" in f"-{slug(name)}-"}
    return check_name(within.pop() if len(within) == 1 else name)


def _likely_writer(context: Context, view: View, file: _File, request: Post | None) -> str:
    """Who wrote a file that names no writer: the only agent who was asked, or else the caller."""
    if request:
        asked = list(request.item.to if request.item else request.to)
    elif file.kind == "status":
        asked = []
    else:
        asked = [name for item in view.state.items.all() if item.kind == "request" for name in item.to]
    if len(set(map(name_key, asked))) == 1:
        return asked[0]
    is_callers = any(map(context.caller.is_named, asked)) if asked else file.kind != "result"
    if context.caller.name and is_callers:
        return context.caller.name
    raise InvalidInput("no-name", "The file does not say who wrote it. Add --from NAME.")


def _answered_request(view: View, named: Post | None, writer: str) -> Post:
    request_id = named.id if named else _only_request(view, writer)
    try:
        return request_for(view, request_id, writer)
    except Refused as refusal:
        whose = refusal.message.partition(". ")[0]
        advice = "If that is wrong, add --from NAME."
        raise Refused(refusal.code, f"{whose}, and the file is from {writer}. {advice}") from None


def _owed_requests(view: View, writer: str) -> list[str]:
    return [item.id for item in view.state.items.all() if item.kind == "request" and item.is_for(writer)]


def _only_request(view: View, writer: str) -> str:
    owed = _owed_requests(view, writer)
    if len(owed) != 1:
        has = f"{writer} has these open: {', '.join(owed[:5])}" if owed else f"none is open for {writer}"
        raise InvalidInput("which-request", f"The file names no request, and {has}. Add --re ID.")
    return owed[0]


def _addressees(context: Context, file: _File, request: Post | None, writer: str) -> tuple[str, ...]:
    if request:
        return back_to_author(request, writer)
    if file.kind != "question":
        return ()
    asked = file.form.field("to|for") or context.caller.name
    return recipients([asked]) if asked and asked != writer else ()


def _imported_before(
    context: Context, view: View, file: _File, writer: str | None, request: Post | None
) -> Post | None:
    archived = archives.containing(context.place, f"key={file.key}")
    for post in (*view.posts.with_key(file.key), *archived):
        is_same_writer = writer is None or name_key(post.author) == name_key(writer)
        is_same_request = request is None or post.re == request.id
        if post.fields.get("key") == file.key and is_same_writer and is_same_request:
            return post
    return None
