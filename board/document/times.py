"""Reads and writes times and durations, in the tool's form and in those that people use."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from board.errors import InvalidInput

# Abbreviations with one meaning in practice. dateutil alone would read them by the machine's own zone.
ZONE_HOURS = {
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
_MAX_SECONDS = 366 * _SECONDS["d"]
_YEARS = range(1971, 3000)
# Only this much of a text is read, which bounds the cost of a very long one.
_MAX_TIME_LENGTH = 80
_MAX_DURATION_LENGTH = 40

# A date with the year last, such as `03/04/2026` or `3.4.26`.
_YEAR_LAST = r"(?<![\d:/.-])(?P<first>\d\d?)(?P<separator>[/.-])(?P<second>\d\d?)(?P=separator)\d{2,4}\b"
# `UTC+1` or `(GMT -05:00)`.
_OFFSET_FROM_UTC = r"\(?\b(?:UTC|GMT) ?(?P<offset>[+-][\d:]+)\)?"
# What may stand between the parts of a time, as in `2026-03-02 @ 10:00 (CET)`.
_PUNCTUATION = r"[()@·|]| [—–-] "
_UNIT = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?"
# `30m` or `1.5 hours`.
_COUNT_AND_UNIT = rf"(\d+(?:\.\d+)?) ?({_UNIT}) ?"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# `yesterday`, `last friday 14:30` or `9:00`.
_DAY_AND_HOUR = (
    rf"(?:(?:last )?(?P<day>today|yesterday|{'|'.join(_WEEKDAYS)}) ?)?"
    r"(?:(?:at )?(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d))?"
)


def write_time(time: datetime) -> str:
    """The time as `2026-03-02 10:04:00 +01:00`."""
    written = time.isoformat(" ", "seconds")
    offset_start = len("2026-03-02 10:04:00")
    return f"{written[:offset_start]} {written[offset_start:]}"


def write_until(until: datetime, posted: datetime) -> str:
    """A post's expiry as its header shows it: in the post's zone, and with a date only if that is not the post's."""
    until = until.astimezone(posted.tzinfo)
    return f"{until:%H:%M:%S}" if until.date() == posted.date() else f"{until:%Y-%m-%d %H:%M:%S}"


def read_until(text: str, posted: datetime | None) -> datetime | None:
    """The reverse of `write_until`, or None if the text cannot be read."""
    if posted is None:
        return None
    has_date = len(text) > len("10:04:00")
    try:
        until = datetime.fromisoformat(text if has_date else f"{posted.date()} {text}")
    except ValueError:
        return None
    return until.replace(tzinfo=posted.tzinfo) if until.year in _YEARS else None


def read_time(text: str) -> tuple[datetime | None, str]:
    """Parse a written time. Returns the time, or None and what is wrong with it. A time without a zone is UTC."""
    iso_text = text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-")
    try:
        time = datetime.fromisoformat(iso_text)
    except ValueError:
        return _read_unusual(text.strip()[:_MAX_TIME_LENGTH])
    if time.year not in _YEARS:
        return None, "cannot be read"
    if time.tzinfo is None:
        # Faster than `replace`, which counts on a board of handwritten posts.
        time = datetime.combine(time, time.time(), UTC)
    return time, ""


@lru_cache(maxsize=1024)
def _read_unusual(text: str) -> tuple[datetime | None, str]:
    """`read_time` for what is not in ISO form."""
    if not text:
        return None, "is missing"
    year_last = re.search(_YEAR_LAST, text)
    # With dots, as in `03.04.2026`, the day comes first wherever people write it so.
    is_day_first = year_last is not None and year_last["separator"] == "."
    if year_last and not is_day_first and _are_different_months(int(year_last["first"]), int(year_last["second"])):
        return None, "is ambiguous: either number could be the month"
    try:
        # dateutil takes what the text lacks from the default, so two defaults show whether it lacks anything.
        time = _parse_with_dateutil(text, default=datetime(2000, 1, 1), is_day_first=is_day_first)
        again = _parse_with_dateutil(text, default=datetime(2004, 3, 2), is_day_first=is_day_first)
        # Raises for an offset of a day or more.
        time.utcoffset()
    except (ValueError, ArithmeticError):
        return None, "cannot be read"
    if time.date() != again.date():
        return None, "has no full date"
    if time.year not in _YEARS:
        return None, "cannot be read"
    if time.tzinfo is None:
        time = time.replace(tzinfo=UTC)
    return time, ""


def _are_different_months(first: int, second: int) -> bool:
    return first != second and 1 <= first <= 12 and 1 <= second <= 12


def _parse_with_dateutil(text: str, default: datetime, is_day_first: bool) -> datetime:
    from dateutil import parser

    # To dateutil, `UTC+1` means what it means to POSIX: an hour behind. A bare `+1` it reads as people mean it.
    text = re.sub(_OFFSET_FROM_UTC, r"\g<offset>", text)
    text = re.sub(_PUNCTUATION, " ", text)
    return parser.parse(text, default=default, dayfirst=is_day_first, tzinfos=_zone_offset)


def _zone_offset(name: str | None, offset: int | None) -> int:
    """Seconds ahead of UTC. Raises `ValueError` for an abbreviation that could mean several zones."""
    if offset is not None:
        return offset
    if name is None:
        return 0
    if name not in ZONE_HOURS:
        raise ValueError(name)
    return ZONE_HOURS[name] * _SECONDS["h"]


def read_duration(value: str | float | timedelta) -> float:
    """Seconds in `90s`, `30m`, `1h30m`, a number of seconds or a timedelta."""
    seconds: float | None
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif isinstance(value, str):
        seconds = _seconds_in(value)
    else:
        seconds = float(value)
    if seconds is None or not 0 <= seconds <= _MAX_SECONDS:
        raise InvalidInput("bad-duration", f'"{value}" is not a duration of up to a year. Try 90s, 30m or 2h.')
    return seconds


def _seconds_in(text: str) -> float | None:
    text = text.strip().lower()[:_MAX_DURATION_LENGTH]
    if re.fullmatch(r"[\d.]+", text):
        text += "s"
    if not re.fullmatch(f"(?:{_COUNT_AND_UNIT})+", text):
        return None
    return sum(float(count) * _SECONDS[unit[0]] for count, unit in re.findall(_COUNT_AND_UNIT, text))


def read_since(since: str | float | timedelta | datetime, now: datetime) -> float:
    """The timestamp of a past moment, given as `2h`, `3 days ago`, `yesterday`, `9:30` or a whole time."""
    if isinstance(since, datetime):
        return since.timestamp()
    if not isinstance(since, str):
        return now.timestamp() - read_duration(since)
    words = " ".join(since.lower().split())
    seconds = _seconds_in(_as_duration(words))
    if seconds is not None:
        return now.timestamp() - seconds
    time = _recent_time(words, now) or read_time(since)[0]
    if time is None:
        examples = 'Try --since 2h, yesterday, or "2026-03-02 10:00 +01:00".'
        raise InvalidInput("bad-time", f'"{since}" is no time. {examples}')
    return time.timestamp()


def _as_duration(words: str) -> str:
    """Reword a phrase as a duration: `an hour ago` and `last hour` as `1 hour`, and `last 2 days` as `2 days`."""
    words = re.sub(r"^(?:last|an?) (?=[a-z])", "1 ", words.removesuffix(" ago"))
    return words.removeprefix("last ")


def _recent_time(words: str, now: datetime) -> datetime | None:
    """The latest past moment that words such as `friday` or `9:30` can mean, by the reader's own clock."""
    match = re.fullmatch(_DAY_AND_HOUR, words)
    if not words or not match:
        return None
    time = now.replace(hour=int(match["hour"] or 0), minute=int(match["minute"] or 0), second=0, microsecond=0)
    if match["day"] in _WEEKDAYS:
        days = (now.weekday() - _WEEKDAYS.index(match["day"])) % 7
        is_a_week_ago = days == 0 and (words.startswith("last") or time > now)
        return time - timedelta(days=7 if is_a_week_ago else days)
    is_yesterday = match["day"] == "yesterday" or (not match["day"] and time > now)
    return time - timedelta(days=1) if is_yesterday else time


def write_duration(seconds: float) -> str:
    """A rounded length of time, as `45s`, `12m`, `3h` or `2d`."""
    if seconds < 90:
        unit = "s"
    elif seconds < 90 * _SECONDS["m"]:
        unit = "m"
    elif seconds < 48 * _SECONDS["h"]:
        unit = "h"
    else:
        unit = "d"
    count = max(0, round(seconds / _SECONDS[unit]))
    return f"{count}{unit}"
