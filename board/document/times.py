"""Times and durations, as the tool writes them and as people type them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from board.errors import InvalidInput

# Abbreviations with one meaning in practice. dateutil alone would read them by the machine's own zone.
_ZONE_HOURS = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "AEST": 10,
    "AEDT": 11,
}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MAX_SECONDS = 366 * 86400
_YEARS = range(1971, 3000)


def write_time(time: datetime) -> str:
    stamp = time.isoformat(" ", "seconds")
    return f"{stamp[:19]} {stamp[19:]}"


def write_until(until: datetime, posted: datetime) -> str:
    until = until.astimezone(posted.tzinfo)
    return f"{until:%H:%M:%S}" if until.date() == posted.date() else f"{until:%Y-%m-%d %H:%M:%S}"


def read_until(text: str, posted: datetime | None) -> datetime | None:
    if posted is None:
        return None
    try:
        until = datetime.fromisoformat(text if len(text) > 8 else f"{posted.date()} {text}")
    except ValueError:
        return None
    return until.replace(tzinfo=posted.tzinfo) if until.year in _YEARS else None


def read_time(text: str) -> tuple[datetime | None, str]:
    """The time, or None and what is wrong with it. A time without a zone is UTC."""
    plain = text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-")
    try:
        time = datetime.fromisoformat(plain)
    except ValueError:
        return _read_unusual(text.strip()[:80])
    if time.year not in _YEARS:
        return None, "cannot be read"
    return (time if time.tzinfo else datetime.combine(time, time.time(), UTC)), ""


@lru_cache(maxsize=1024)
def _read_unusual(text: str) -> tuple[datetime | None, str]:
    if not text:
        return None, "is missing"
    numeric = re.search(r"(?<![\d:/.-])(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b", text)
    if numeric and numeric[2] != "." and 0 < min(pair := (int(numeric[1]), int(numeric[3]))) < max(pair) <= 12:
        return None, "is ambiguous: either number could be the month"
    from dateutil import parser

    # To dateutil, UTC+1 means what it means to POSIX: an hour behind.
    plain = re.sub(r"\(?\b(?:UTC|GMT) ?([+-][\d:]+)\)?", r"\1", text)
    plain = re.sub(r"[()@·|]| [—–-] ", " ", plain)
    try:
        first, second = (
            parser.parse(plain, default=default, dayfirst=bool(numeric and numeric[2] == "."), tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
        first.utcoffset()
    except (ValueError, ArithmeticError):
        return None, "cannot be read"
    if first.date() != second.date():
        return None, "has no full date"
    if first.year not in _YEARS:
        return None, "cannot be read"
    return (first if first.tzinfo else first.replace(tzinfo=UTC)), ""


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name is not None:
        if name not in _ZONE_HOURS:
            raise ValueError(name)
        return _ZONE_HOURS[name] * 3600
    return offset or 0


def read_duration(value: str | float | timedelta) -> float:
    """Seconds in `90s`, `30m`, `1h30m`, a number of seconds or a timedelta."""
    seconds = -1.0
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif not isinstance(value, str):
        seconds = float(value)
    else:
        part = r"(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?) ?"
        text = value.strip().lower()[:40]
        text += "s" if re.fullmatch(r"[\d.]+", text) else ""
        if re.fullmatch(f"(?:{part})+", text):
            seconds = sum(float(count) * _SECONDS[unit[0]] for count, unit in re.findall(part, text))
    if not 0 <= seconds <= _MAX_SECONDS:
        raise InvalidInput("bad-duration", f'"{value}" is not a duration of up to a year. Try 90s, 30m or 2h.')
    return seconds


def write_duration(seconds: float) -> str:
    """A rounded length of time, as `45s`, `12m`, `3h` or `2d`."""
    for unit, below in (("s", 90), ("m", 90 * 60), ("h", 48 * 3600)):
        if seconds < below:
            return f"{max(0, round(seconds / _SECONDS[unit]))}{unit}"
    return f"{round(seconds / 86400)}d"
