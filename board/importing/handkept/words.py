"""What a word in a header can be: a name, a label, a date or a time of day."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from board.document.times import ZONE_HOURS, read_time

# The labels that announce a part of a header, as in `From: Wren`.
_LABELS = {
    "author": "from author agent sender by who poster speaker signed name de von da от 发件人 来自 差出人",
    "to": "to for recipient recipients audience para an pour à cc кому 收件人 宛先",
    "time": "date time timestamp when datetime sent posted ts fecha datum data дата 时间 日期 日時",
    "subject": "subject title subj topic asunto assunto betreff objet тема 主题 件名",
}
PART_OF_LABEL = {label: part for part, labels in _LABELS.items() for label in labels.split()}
# Labels of several words, which stand only on a line below a header. `Reviewed by` and `Blocked by` name someone else.
_LONG_LABELS = {
    "author": r"(?:written|posted|sent|signed|marked|logged|recorded|prepared|authored|submitted|updated) by|"
    r"(?:from|outgoing|sending) agent|agent (?:name|id)|outgoing",
    "to": r"(?:to|incoming|receiving) agent|incoming",
}

# Words that only say that a post begins.
FILLERS = frozenset({"msg", "message", "entry", "post"})
# What stands where a name could, and is the type or state of a post, or the title of a section.
_NOT_NAMES = """
ack acked action actions active add added addendum afternoon amendment analysis announcement answer answered answers
approved archive archived ask audit background backlog blocked blocker blockers board bug bugs change changed
changelog changes channel chat check checkpoint chore claim claims cleanup closed comment comments comms
communication communications complete completed cons context continued conversation coordination correction critical
current date day deadline decision decisions deploy deprecated description details discussion docs done due earlier
entries error eta evening example examples feat feature feedback file files final findings finished fix fixed
follow-up followup format fyi goal goals guidelines handoff handover high history hotfix idea important inbox info
initial issue issues item items journal kickoff last later latest lock locks log logs low medium messages milestone
morning new next night note notes notice ok old older open outbox overview parameters part pending phase plan posts
previous prior priority problem progress proposal pros protocol purpose question questions re ready recap recent
refactor release released reminder removed replied reply report request requests resolved response result results
retro returns review round rules says scope security session sessions setup shared solution sprint start started
state status step steps summary sync task tasks template test testing tests thread threads time tip today todo topic
turn type unreleased update updated updates urgent usage verification version warning week wip work working wrap-up
writes wrote yesterday
"""
NOT_NAMES = frozenset(_NOT_NAMES.split()) | FILLERS
_JOINING = (
    "a about after all an and are at be before by for from has have how in is it not of on or the this to was we with"
)
_JOINING_WORDS = frozenset(_JOINING.split())
_MOST_WORDS = 4
_LONGEST_NAME = 40
# A path, a file, a version, a post's id, code or a sentence.
_NOT_IN_A_NAME = r"[/\\=;!?\"`{}<>,:→—·*]|\.(?:[a-z]{1,4})?$|^v?[\d.]+$|\d{8}T\d"
# Words that are far more likely an agent's name than anything else. A role may also open a subject: `User login page`.
_MODEL = (
    r"(?i)\b(?:claude|codex|gemini|copilot|cursor|opencode|antigravity|(?:chat)?gpt|opus|sonnet|haiku|grok|qwen|kimi|"
    r"glm|deepseek|devin|aider)(?![a-z])"
)
_ROLE = r"(?i)\b(?:agent|bot|human|user|orchestrator|coordinator|worker|reviewer|architect|lead|manager)(?![a-z])"
_PLACEHOLDER = (
    r"(?i)\{\{|\by{4}\b|\bhh:mm\b|\b\w+ here\W*[\]>)]|"
    r"[\[<{(](?:your[ _-]\w[\w ]*|(?:agent[ _-]?)?(?:name|id)|(?:iso[ _-]?)?(?:date|time|timestamp|datetime)|"
    r"sender|recipient|subject|title)[\]>})](?!\()|\bagent[_-]name\b"
)
# The heading of a section that is about the board, and not part of a post.
_ABOUT_THE_BOARD = (
    r"(?i)\b(?:how to (?:use|post|write|add)|templates?|instructions|conventions|legend)\b|"
    r"^\W*(?:(?:message|entry|post|log|communication) )?(?:format|protocol|rules|guidelines|usage|examples?)\W*$|"
    r"^\W*examples? (?:entry|entries|messages?|posts?)\W*$"
)

# The constants below read dates and times.
_KNOWN_ZONES = ZONE_HOURS | {
    "AKST": -9,
    "AWST": 8,
    "BRT": -3,
    "HKT": 8,
    "HST": -10,
    "ICT": 7,
    "KST": 9,
    "MSK": 3,
    "NZDT": 13,
    "NZST": 12,
    "SAST": 2,
    "SGT": 8,
    "WIB": 7,
}
# Each of these has several offsets.
_UNCLEAR_ZONES = ("AST", "CST", "CT", "ET", "IST", "MT", "PT", "local")

_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)(?:s|rs|day|sday|nesday|rsday|urday)?\b\.?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|"
    r"nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATES = (
    r"(?:19|2\d)\d\d(?:[-/.]\d\d?[-/.]\d\d?|年\d\d?月\d\d?日|[01]\d[0-3]\d(?=[T_ -]\d{4}))",
    r"\d\d?[-/.]\d\d?[-/.](?:19|2\d)\d\d|\d\d?/\d\d?/\d\d",
    rf"{_MONTH} {_DAY}(?:,? \d{{4}})?(?![:\w])",
    rf"{_DAY}[ -]{_MONTH}(?:,?[ -]\d{{4}})?",
    r"\d\d?[-/]\d\d?(?= \d\d?:\d\d)",
)
_DATE = rf"(?i)(?<![\w./])(?:{_WEEKDAY},? )?(?P<date>{'|'.join(_DATES)})(?!\d)(?:,? \(?{_WEEKDAY}\)?)?"
_OFFSET = r"[+-]\d\d?(?::?\d\d)?"
_ZONE_NAME = "|".join(sorted((*_KNOWN_ZONES, *_UNCLEAR_ZONES), key=len, reverse=True))
_ZONE = rf"(?: ?\(?(?P<zone>(?:UTC|GMT) ?{_OFFSET}|[+-]\d\d:?\d\d|(?:{_ZONE_NAME})\b)(?:(?<=\w)\))?|(?P<short>\+\d\d))"
_CLOCK = (
    r"[~≈]? ?(?P<hour>[012]?\d)"
    r"(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)?|(?= ?(?i:[ap]m)\b))"
    rf"(?: ?(?P<half>(?i:[ap]))\.?(?i:m)\b\.?)?(?:–\d\d?:\d\d)?{_ZONE}?(?!\w)"
)
# The `T100400Z` of `20260302T100400Z`.
_PACKED_CLOCK = rf"[T_ -](?P<hour>[012]\d)-?(?P<minute>[0-5]\d)-?(?P<second>[0-5]\d)?(?P<half>){_ZONE}?(?!\w)"
_BETWEEN_DATE_AND_CLOCK = r"(?:T|_|,? at |[\s,@|·\]\[(*`—–-]{1,7})?"
# What people write where they do not know the time of day.
_VAGUE_CLOCK = (
    r"(?i)[ T,(~]{1,3}(?P<vague>\d\d?:[\dx?][x?]|(?:(?:early|late) )?"
    rf"(?:morning|noon|afternoon|evening|night|early|later?|cont(?:inued)?|[ap]m|{_ZONE_NAME})\b)"
    rf"\.?(?: (?:{_ZONE_NAME}))?\)?(?= *(?:$|[^\w ]))"
)
_YEAR_LAST = r"(\d\d?)[-/](\d\d?)[-/](\d\d|\d{4})"


class Moment(NamedTuple):
    """A date and a time of day, either of which may be missing."""

    # The date as it was written.
    date: str = ""
    # The time of day as `10:04` or `10:04:30`, with an offset if one is known.
    clock: str = ""
    # What was said of the time and cannot be used, such as `CST` or `evening`.
    aside: str = ""

    @property
    def is_known(self) -> bool:
        return bool(self.date or self.clock)

    def written(self, is_day_first: bool | None) -> str:
        """The moment in the form of the board's headers, as far as it can be read."""
        date = re.sub("[年月]", "-", self.date).removesuffix("日")
        if is_day_first is not None and (year_last := re.fullmatch(_YEAR_LAST, date)):
            first, second, year = year_last.groups()
            date = f"{first}.{second}.{year}" if is_day_first else f"{second}.{first}.{year}"
        day, _ = read_time(date)
        return f"{day.date() if day else self.date} {self.clock}".strip()


class Found(NamedTuple):
    """A moment, and where it stands in a text."""

    moment: Moment
    start: int
    end: int


def as_name(text: str) -> str:
    """The name in `@wren`, `Wren's notes` or `Wren update`, or nothing if the text cannot be one."""
    words = re.sub(r"['’]s\b", "", text).removeprefix("@").split()
    while words and words[-1].lower() in NOT_NAMES:
        words.pop()
    name = " ".join(words)
    if not 0 < len(words) <= _MOST_WORDS or len(name) > _LONGEST_NAME:
        return ""
    if re.search(_NOT_IN_A_NAME, name) or not name.isprintable() or not any(map(str.isalpha, name)):
        return ""
    # A capital alone is a name, as in `Agent A`.
    is_phrase = any(word.lower() in _JOINING_WORDS and word != "A" for word in words)
    is_title = words[0].lower() in NOT_NAMES and not is_agent(name)
    return "" if is_phrase or is_title else name


def is_agent(name: str) -> bool:
    """Whether the words are an agent's name, as `Claude Code` and `Worker 2` are, and `Claude retry loop` is not."""
    *before, last = name.split() or [""]
    if is_model(last) or re.search(_ROLE, last.replace("_", " ")):
        return True
    if last.isalpha() and last.islower() and len(last) > 1:
        return False
    return is_model(name) or (len(before) == 1 and re.search(_ROLE, before[0]) is not None)


def is_written_as_name(name: str) -> bool:
    """Whether the words are written as a name is, unlike `Fares table` and `5 minutes`."""
    words = name.split()
    return name[:1].isalpha() and (len(words) == 1 or not words[-1].islower() or is_agent(name))


def is_model(name: str) -> bool:
    return re.search(_MODEL, name.replace("_", " ")) is not None


def part_of_field(label: str) -> str:
    """The part of a header that a labelled line gives, or nothing."""
    label = label.lower()
    return PART_OF_LABEL.get(label) or next(
        (part for part, form in _LONG_LABELS.items() if re.fullmatch(form, label)), ""
    )


def has_placeholder(text: str) -> bool:
    return re.search(_PLACEHOLDER, text) is not None


def is_about_the_board(heading: str) -> bool:
    return re.search(_ABOUT_THE_BOARD, heading) is not None


def find_moment(text: str) -> Found | None:
    """The first date in the text with the time of day beside it, or else the first time of day."""
    date = re.search(_DATE, text)
    clock = re.search(rf"(?<![\w:.+]){_CLOCK}", text)
    if clock and not (date and date.start() <= clock.start() + 1):
        if date and re.fullmatch(_BETWEEN_DATE_AND_CLOCK, text[clock.end() : date.start()]):
            return Found(_moment(date["date"], clock), clock.start(), date.end())
        return Found(_moment("", clock), *clock.span())
    if date is None:
        return None
    for pattern in (_BETWEEN_DATE_AND_CLOCK + _CLOCK, _PACKED_CLOCK):
        if clock := re.compile(pattern).match(text, date.end()):
            return Found(_moment(date["date"], clock), date.start(), clock.end())
    if vague := re.compile(_VAGUE_CLOCK).match(text, date.end()):
        return Found(Moment(date["date"], aside=vague["vague"]), date.start(), vague.end())
    return Found(Moment(date["date"]), *date.span())


def combined(own: Moment, other: Moment) -> Moment:
    """`own`, with what it lacks taken from `other`."""
    return Moment(own.date or other.date, own.clock or other.clock, own.aside or other.aside)


def is_day_first(moments: Iterable[Moment]) -> bool | None:
    """Whether the day comes first in the file's dates, such as `03/04/2026`.

    None unless some date in the file can be read only one way, and all such dates agree.
    """
    orders = set()
    for moment in moments:
        if year_last := re.fullmatch(_YEAR_LAST, moment.date):
            first, second = int(year_last[1]), int(year_last[2])
            if max(first, second) > 12:
                orders.add(first > 12)
    return orders.pop() if len(orders) == 1 else None


def time_for_sorting(written: str, year: int) -> datetime | None:
    """The time by which an entry is sorted. A date without a year gets `year`, to place it among its neighbours."""
    time, _ = read_time(written)
    if time is None and re.search(rf"(?i){_MONTH}", written):
        time, _ = read_time(f"{year} {written}")
    return time


def _moment(date: str, clock: re.Match[str]) -> Moment:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    if hour > 23:
        return Moment(date, aside=clock[0].strip())
    written = ":".join(filter(None, (f"{hour:02}", clock["minute"] or "00", clock["second"])))
    zone = clock["zone"] or clock["short"]
    if not zone or zone in _UNCLEAR_ZONES:
        return Moment(date, written, aside=zone or "")
    return Moment(date, f"{written} {_offset_of(zone)}")


def _offset_of(zone: str) -> str:
    if zone in _KNOWN_ZONES:
        return f"{_KNOWN_ZONES[zone]:+03}:00"
    signed = zone.lstrip("UTCGM ").replace(":", "")
    digits = signed[1:]
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "00")
    return f"{signed[0]}{int(hours):02}:{minutes}"
