"""Writes and reads sealed posts, the form in which the tool itself posts."""

import re

from board.document import body as bodies
from board.document.kinds import WITH_PATHS
from board.document.markers import KIND_OF_SECOND_MARKER, MARKERS, split_marker, split_paths, write_marker
from board.document.model import NO_FIELDS, TASK, TITLE, Post
from board.document.names import NO_NAME
from board.document.seal import CARRIED, ID, seal, without_title
from board.document.times import read_time, read_until, write_time, write_until

# **Ana — 2026-03-02 10:04:40 +01:00** · `ws7p6pgg` · to Ben · re `ah4caw3r` <!-- 6 ah4c key=x1 +fenced -->\
HEADER = re.compile(
    r"\*\*(?P<author>[^*—]*) — (?P<written_time>[^*]*+)\*\*"
    rf" · `(?P<id>{ID})`"
    r"(?: · (?P<visible>[^<]*))?"  # to Ben · re `ah4caw3r`
    r" <!-- (?P<depth>\d{1,18})"  # 6
    r"(?: (?P<parents>[\w,]++)(?= ))?"  # ah4c
    r"(?: (?P<hidden>[^>]*))??"  # key=x1 +fenced
    r" -->"
    rf"(?P<carried_tag>{CARRIED})?"
    r"\\?\s*"
)
# The entries of `Post.fields` that a header shows. The others go in its comment.
_VISIBLE_FIELDS = (
    "job",
    "for",
    "topic",
    "type",
    "code",
    "verdict",
    "due",
    "after",
    "not-after",
    "assigned",
    "priority",
    "branch",
    "landed",
    "commit",
    "check",
    "aside",
)
# What an adopted post's header shows where its source gave no time.
_NO_DATE = "no date"
# In the field `named`, this stands for the next path that is listed.
_LISTED = "-"


def write_sealed(draft: Post) -> tuple[str, list[str]]:
    """The id and lines of a post. The draft's own id and position are ignored."""
    listed = draft.paths
    if draft.kind == "task" and (named := _named_in_title(draft)):
        listed = tuple(path for path, place in zip(draft.paths, named, strict=True) if place == _LISTED)
        draft = draft._replace(paths=listed, fields={**draft.fields, "named": ",".join(named)})
    marker = write_marker(marker_key_of(draft), draft.to, listed)
    lines, flags = bodies.write_body(marker, draft.body, draft.payload_text)

    before_id = f"**{_who_and_when(draft)}**"
    visible = "".join(f" · {part}" for part in _visible_parts(draft))
    hidden = " ".join(_hidden_parts(draft, lines, flags))
    after_id = f"{visible} <!-- {hidden} -->"
    post_id = seal(before_id + without_title(after_id), lines)

    # Without the backslash, a renderer would run the header and a plain body together.
    line_break = "" if not lines or lines[0].startswith(">") else "\\"
    return post_id, [f"{before_id} · `{post_id}`{after_id}{line_break}", *lines]


def _named_in_title(task: Post) -> list[str]:
    """For each path, which word of the title it is, so that the line need not say it twice. Empty if none is."""
    places = {word: str(place) for place, word in enumerate(_words_like_paths(task.body))}
    named = [places.get(path, _LISTED) for path in task.paths]
    return named if set(named) - {_LISTED} else []


def _with_named(listed: tuple[str, ...], body: str, named: str) -> tuple[str, ...]:
    """A task's paths: those that are listed before its title, and those that the title names."""
    words, rest = dict(enumerate(_words_like_paths(body))), iter(listed)
    paths = (words.get(int(place)) if place.isdecimal() else next(rest, None) for place in named.split(","))
    return tuple(filter(None, (*paths, *rest)))


def _words_like_paths(body: str) -> list[str]:
    words = (word.rstrip(".:") for word in re.findall(r"[^\s`,;()]+", body.partition("\n")[0]))
    return [word for word in words if "/" in word or "." in word]


def _who_and_when(draft: Post) -> str:
    if draft.is_history:
        return f"{draft.author or NO_NAME} — {draft.written_time or _NO_DATE}"
    assert draft.time is not None
    return f"{draft.author} — {write_time(draft.time)}"


def _visible_parts(draft: Post) -> list[str]:
    parts = []
    # A question's addressees are in its marker.
    if draft.to and draft.kind != "question":
        parts.append(f"to {', '.join(draft.to)}")
    if draft.re and TASK not in draft.fields:
        parts.append(f"re `{draft.re}`")
    if TASK in draft.fields:
        parts.append(f"{TASK} `{draft.fields[TASK]}`")
    if TITLE in draft.fields:
        parts.append(f"“{draft.fields[TITLE]}”")
    if draft.until and draft.time:
        parts.append(f"until {write_until(draft.until, draft.time)}")
    for name in _VISIBLE_FIELDS:
        if name in draft.fields:
            parts.append(f"{name} `{draft.fields[name]}`")
    return parts


def _hidden_parts(draft: Post, body_lines: list[str], body_flags: list[str]) -> list[str]:
    parts = [str(draft.depth)]
    if draft.after:
        parts.append(",".join(draft.after))
    for name, value in sorted(_hidden_fields(draft, body_lines).items()):
        parts.append(f"{name}={_escape(value)}" if value else f"+{name}")
    parts.extend(f"+{flag}" for flag in body_flags)
    return parts


def _hidden_fields(draft: Post, body_lines: list[str]) -> dict[str, str]:
    """The fields for the header's comment: the draft's own, and those needed to read the body back rightly."""
    fields = {name: value for name, value in draft.fields.items() if name not in (*_VISIBLE_FIELDS, TASK, TITLE)}
    if draft.re and TASK in draft.fields:
        # The task's name says it to the reader.
        fields["re"] = draft.re
    if draft.paths and draft.kind not in WITH_PATHS:
        fields["paths"] = ""
    found_key, _, _ = split_marker(bodies.unquote(body_lines))
    would_read_as = found_key or _kind_without_marker(draft.re)
    if would_read_as != marker_key_of(draft):
        fields["kind"] = marker_key_of(draft)
    return fields


def _escape(value: str) -> str:
    """The value percent-encoded, and without `--`, which a comment may not hold."""
    from urllib.parse import quote

    return quote(value, safe=",:+/").replace("--", "-%2D")


def read_sealed(header: re.Match[str], lines: list[str], line: int, last_line: int, section: int) -> Post:
    """The post with this header, which `HEADER` matched, and these lines under it."""
    author, written_time, post_id, visible, depth, parents, hidden, carried_tag, _, _ = header.groups()
    time, _ = read_time(written_time)

    fields = _read_visible(visible) if visible else {}
    # A formatter may have put escapes into a name.
    to = tuple(fields.pop("to").replace("\\", "").split(", ")) if "to" in fields else ()
    until = read_until(fields.pop("until"), time) if "until" in fields else None
    if hidden:
        fields.update(_read_hidden(hidden))
    target = fields.pop("re", None)

    text = bodies.unquote(lines)
    if "kind" in fields:
        marker_key = fields["kind"]
        text = text.removeprefix(MARKERS.get(marker_key, "")).removeprefix(" ")
    else:
        marker_key, names_in_marker, text = split_marker(text)
        marker_key = marker_key or _kind_without_marker(target)
        to = names_in_marker or to
    paths: tuple[str, ...] = ()
    if marker_key in WITH_PATHS or "paths" in fields:
        paths, text = split_paths(text)
    body, payload = bodies.read_body(text, fields)
    if "named" in fields:
        paths = _with_named(paths, body, fields["named"])

    kind = KIND_OF_SECOND_MARKER.get(marker_key, marker_key)
    is_history = kind == "history"
    return Post(
        post_id,
        kind,
        "" if is_history and author == NO_NAME else author.replace("\\", ""),
        time,
        to=to,
        re=target,
        body=body,
        line=line,
        paths=paths,
        until=until,
        done=marker_key == "done",
        depth=int(depth),
        after=tuple(parents.split(",")) if parents else (),
        fields=fields or NO_FIELDS,
        payload_text=payload,
        carried=carried_tag is not None,
        last_line=last_line,
        section=section,
        written_time=written_time if is_history and written_time != _NO_DATE else "",
    )


def _read_visible(visible: str) -> dict[str, str]:
    """Parse the fields that a header shows: ``to Ben · topic `fares` `` gives `{"to": "Ben", "topic": "fares"}`."""
    fields = {}
    for part in visible.split(" · "):
        if part.startswith("“"):
            fields[TITLE] = part.strip("“”")
            continue
        name, _, value = part.partition(" ")
        fields[name] = value if name in ("to", "until") else value.strip("`")
    return fields


def _read_hidden(hidden: str) -> dict[str, str]:
    """Parse the fields in a header's comment: `key=x1 +fenced` gives `{"key": "x1", "fenced": ""}`."""
    from urllib.parse import unquote

    fields = {}
    for part in hidden.split():
        if "=" in part or part.startswith("+"):
            name, _, value = part.lstrip("+").partition("=")
            fields[name] = unquote(value)
    return fields


def marker_key_of(post: Post) -> str:
    """The key in `MARKERS` of the marker that the post is written with."""
    if post.done:
        return "done"
    return post.marker or post.kind


def _kind_without_marker(target: str | None) -> str:
    return "note" if target else "status"
