"""Helpers for text: decoding a file, making text safe to show, shortening it, and finding code spans."""

import re

from board.document.secrets import masked

BOM = b"\xef\xbb\xbf"
# Terminal controls, the line separators that some tools split on, and direction overrides.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]"
# A backslash that would be taken for the start of a spelled-out character, as in `C:\x1b`.
_BACKSLASH_BEFORE_CODE = r"\\(?=x[0-9a-f]{2}|u[0-9a-f]{4})"
# `\x1b` or `\u202e`. Not `\ud800` and its like, since a surrogate cannot be encoded.
_SPELLED_CHARACTER = r"\\(x[0-9a-f]{2}|u[0-9a-ce-f][0-9a-f]{3})"
_SINGLE_BACKTICK_SPAN = "`([^`]+)`"


class NotText(ValueError):
    """Bytes that are not UTF-8 text."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line
        self.cause = cause


def decode(data: bytes) -> str:
    """The text of a file, with `\\n` line ends and no BOM."""
    first_nul = data.find(b"\0")
    if first_nul >= 0:
        cause = "holds NUL bytes, so it is probably UTF-16, as PowerShell's > and >> write it"
        raise NotText(data.count(b"\n", 0, first_nul) + 1, f"{cause}; save it as UTF-8")
    try:
        return unix_newlines(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"is not UTF-8 (byte 0x{error.object[error.start]:02x}), as when saved in a Windows code page"
        raise NotText(line, f"{cause}; save it as UTF-8") from None


def unix_newlines(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def newline_of(data: bytes) -> str:
    """The line ending of the first line, which new lines follow."""
    line_feed = data.find(b"\n")
    if line_feed < 0:
        return "\r" if b"\r" in data else "\n"
    return "\r\n" if data.endswith(b"\r", 0, line_feed) else "\n"


def has_controls(text: str) -> bool:
    # The quick test settles nearly every text, and saves compiling the pattern.
    if text.replace("\n", "").isprintable():
        return False
    return re.search(_CONTROL, text) is not None


def printable(text: str) -> str:
    """The text with control characters spelled out, as `\\x1b`."""
    return re.sub(_CONTROL, _spell, text) if has_controls(text) else text


def spell_controls(text: str) -> str:
    """Like `printable`, but `unspell_controls` can undo it."""
    return re.sub(f"{_CONTROL}|{_BACKSLASH_BEFORE_CODE}", _spell, text)


def unspell_controls(text: str) -> str:
    return re.sub(_SPELLED_CHARACTER, _unspell, text)


def printable_json(dumped: str) -> str:
    """Dumped JSON with the controls that `json` lets through escaped as well."""
    return re.sub(_CONTROL, _spell_as_json, dumped) if has_controls(dumped) else dumped


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}"


def _spell_as_json(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def _unspell(match: re.Match[str]) -> str:
    hex_digits = match[1].lstrip("xu")
    return chr(int(hex_digits, 16))


def gist(text: str, width: int) -> str:
    """The start of a text, on one printable line of at most `width` characters, and without secrets."""
    # More than fits is read, because runs of blank space shrink.
    most_read = width * 4
    start = masked(text[:most_read])
    if not start.isprintable() or "  " in start:
        start = " ".join(printable(start).split())
    start = start.strip()
    if len(start) <= width and len(text) <= most_read:
        return start
    return start[: width - 1].rstrip() + "…"


def code_span(text: str) -> str:
    """The text as a code span, between more backticks than it holds in a row."""
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (longest_backtick_run(text) + 1)
    return f"{ticks} {text} {ticks}"


def longest_backtick_run(text: str) -> int:
    """The greatest number of backticks in a row."""
    return max(map(len, re.findall("`+", text)), default=0)


def code_spans(line: str) -> list[tuple[int, int, str]]:
    """The start, end and content of each code span, in time linear in the line."""
    if "``" not in line:
        matches = re.finditer(_SINGLE_BACKTICK_SPAN, line)
        return [(match.start(), match.end(), match[1].strip(" ")) for match in matches]
    runs = list(re.finditer("`+", line))
    closers = _next_of_same_length(runs)
    spans = []
    end = 0
    for opener in runs:
        closer = closers.get(opener.start())
        is_inside_a_span = opener.start() < end
        if closer and not is_inside_a_span:
            end = closer.end()
            content = line[opener.end() : closer.start()].strip(" ")
            spans.append((opener.start(), end, content))
    return spans


def _next_of_same_length(runs: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """By the start of each run of backticks, the run that would close it."""
    closers = {}
    previous_start: dict[str, int] = {}
    for run in runs:
        ticks = run[0]
        if ticks in previous_start:
            closers[previous_start[ticks]] = run
        previous_start[ticks] = run.start()
    return closers


def has_address_before_backtick(text: str) -> bool:
    """Whether a web address runs into a backtick. GitHub takes that for part of the address, and sees no code span."""
    words = (word.lower().rpartition("`")[0] for word in text.split() if "`" in word)
    return "`" in text and any("://" in start or "www." in start for start in words)
