"""Reading boards that people keep by hand. All words are invented."""

import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from board.document.parse import Document
from board.importing.handkept.pattern import compiled
from board.importing.handkept.reading import as_history, read_file

TALK = [
    ("Wren", "Kit", "fares table", "The table is in `fares.py`."),
    ("Kit", "Wren", "booking form needs the fares", "It loads them now.\n\n- adults\n- cars"),
    ("Wren", "Moss", "sold out is 409", "Deadline is 2026-03-09, as agreed."),
    ("Moss", "Kit", "review of the form", "Two nits."),
    ("Kit", "Moss", "nits mended", "Both done."),
]
INTRODUCTION = "# Ferry chat\n\nAgents write here.\n\n"


def reading(text, header=None):
    return read_file(Document(text.encode()), compiled(header) if header else None)


def found(text, header=None):
    return [(each.author, each.written_time, each.to, each.body) for each in reading(text, header).entries]


def written(form, number):
    author, to, subject, text = TALK[number]
    parts = {"a": author, "to": to, "s": subject, "d": f"2026-03-0{number + 2}", "t": f"1{number}:04", "n": number + 1}
    return f"{form.format(**parts)}\n{text}\n\n"


def expected(form, zone=""):
    posts = []
    for number, (author, to, subject, text) in enumerate(TALK):
        date = f"2026-03-0{number + 2}" if "{d}" in form else ""
        time = f"{date} 1{number}:04{zone}" if "{t}" in form else date
        body = f"{subject}\n{text}" if "{s}" in form else text
        posts.append((author if "{a}" in form else "", time.strip(), (to,) if "{to}" in form else (), body))
    return posts


@pytest.mark.parametrize(
    ("form", "zone"),
    [
        ("### [{d}] [FROM: {a}] → [TO: {to}]\n**Subject**: {s}", ""),
        ("## {d}T{t}Z - {a} (main) - {s}", " +00:00"),
        ("**[{a} -> {to}] {d} — {s}**", ""),
        ("- {d} — {a}: **{s}**", ""),
        ("### [{a}] — {d} ~{t} UTC", " +00:00"),
        ("### [{a} → {to}] {s}", ""),
        ("### {a} [{d} {t}]", ""),
        ("### {a} [{d} {t} - {s}]", ""),
        ("## {d} — {a} ({s})", ""),
        ("### {d} {t} CDT, {a} -> {to}: {s}", " -05:00"),
        ("### #00{n} — {d} {t} — De: {a} → Para: {to}", ""),
        ("### 🧪 {a} → {to}: {s}", ""),
        ("### 🤖 {a} — {s}", ""),
        ("### {a}: {s}", ""),
        ("## {a} →", ""),
        ("## {a}", ""),
        ("**{a}:**", ""),
        ("- **{d} ({a})** — {s}", ""),
        ("MSG | {d} {t} | {a} | to:{to} | {s}", ""),
        ("### {s}\n**From:** {a}\n**To:** {to}\n**Date:** {d} {t}\n", ""),
        ("## {s}\n- **Date:** {d}\n- **Agent**: {a}\n", ""),
        ("### {d} {t}\n\nWritten by: {a}\nIncoming agent: {to}\n", ""),
        ("## Message {n}\n- From: {a}\n- Date: {d}\n- Subject: {s}\n", ""),
        ("---\nFrom: {a}\nTo: {to}\nDate: {d} {t} +0100\nSubject: {s}\n", " +01:00"),
        ("**From:** {a} | **To:** {to} | **Time:** {d} {t}\n", ""),
        ("## {s} ({a}, {d})", ""),
        ("[{d} {t}] {a}: {s}", ""),
        ("[{t}] <{a}> {s}", ""),
        ("> **{a}** ({d} {t}): {s}", ""),
        ("#### Message from {a} to {to} on {d}", ""),
        ("## {n}. {a} — {s}", ""),
        ("## [MSG-{n}] {to} ← {a} · {t} UTC, {d}", " +00:00"),
        ("**{a}** → **{to}** | {d} | {t} | {s}", ""),
        ("### {d} {t} {a} {s}", None),
        ("{a}, {d} {t}\n=====================", ""),
        ("### @{a} to @{to} ({d})", ""),
        ("## {d} {t} — {s}", ""),
        ("**{a} — {d} {t}**", ""),
        ("## MSG-{n}: {s}\n| From | {a} |\n|---|---|\n| Date | {d} |\n", ""),
        ("## {s}\n*Posted by {a} on {d}*\n", ""),
        ("---\nfrom: {a}\nto: {to}\nts: {d}T{t}Z\n---", " +00:00"),
    ],
)
def test_each_layout_gives_the_same_talk_whichever_end_is_newest(form, zone):
    posts = [written(form, number) for number in range(len(TALK))]
    if zone is None:
        # Without any sign between name and subject, it takes a longer talk to see the names.
        assert {author for author, *_ in found(INTRODUCTION + "".join(posts * 2))} == {"Wren", "Kit", "Moss"}
        return
    assert found(INTRODUCTION + "".join(posts)) == expected(form, zone)
    assert found("# Chat\n\nNewest first.\n\n" + "".join(reversed(posts))) == expected(form, zone)
    assert reading(INTRODUCTION + "".join(posts)).skipped == [1, 3]


def test_parts_in_any_order_and_dress():
    chance = random.Random(1)
    whos = ["{a}", "[{a}]", "{a} → {to}", "[{a}] -> [{to}]", "From: {a} → To: {to}", "@{a}", "{a} (api)"]
    whens = ["{d}", "{d} {t}", "[{d} {t}]", "({d})", "{d}T{t}", "`{d} {t}`"]
    dresses = ["## {}", "### {}", "#### 📝 {}", "**{}**", "- {}", "- **{}**", "### **{}**"]
    wrong = []
    for _ in range(300):
        parts = [chance.choice(whos), chance.choice(whens), *chance.sample(["{s}", "#{n}"], chance.randint(0, 2))]
        chance.shuffle(parts)
        form = chance.choice(dresses).format(chance.choice([" — ", " - ", " | ", " · "]).join(parts))
        got = found(INTRODUCTION + "".join(written(form, number) for number in range(len(TALK))))
        if [(*post[:3], post[3].removeprefix("📝 ")) for post in got] != expected(form):
            wrong.append((form, got[:2]))
    assert wrong == []


def test_a_heading_for_each_agent_or_day_says_what_the_headers_leave_out():
    by_agent = "# Log\n\n## wren\n\n### 2026-03-02 10:04 — fares\nA\n\n### 2026-03-04 09:00 — tests\nC\n\n"
    by_agent += "## kit (frontend)\n\n### 2026-03-03 10:04 — form\nB\n"
    assert [(each[0], each[3]) for each in found(by_agent)] == [
        ("wren", "fares\nA"),
        ("kit", "form\nB"),
        ("wren", "tests\nC"),
    ]
    by_day = "## 2026-03-03\n- 09:00 Kit: form\n\n## 2026-03-02\n- 10:04 Wren: fares\n- 11:00 Kit: ok\n"
    assert found(by_day) == [
        ("Wren", "2026-03-02 10:04", (), "fares"),
        ("Kit", "2026-03-02 11:00", (), "ok"),
        ("Kit", "2026-03-03 09:00", (), "form"),
    ]


def test_a_subject_never_becomes_an_author():
    subjects = ["Fares table", "Booking form", "Deploy", "REST → gRPC", "Cleanup", "Schema"]
    text = "".join(f"### 2026-03-0{day} 10:04 — {subject}\nText.\n\n" for day, subject in enumerate(subjects, 1))
    assert found(f"# Wren\n\n## Messages\n\n{text}") == [
        ("", f"2026-03-0{day} 10:04", (), f"{subject}\nText.") for day, subject in enumerate(subjects, 1)
    ]


def test_templates_fences_tables_and_footers_are_no_posts_and_subheadings_stay_text():
    form = "### [{d} {t}] {a}"
    body = (
        "### Summary\n**Deadline:** 2026-03-09\n- 2026-03-01 Kit: an old note\n\n---\n\n```\n### [2026-03-01] Kit\n```"
    )
    text = (
        "# Chat\n\n## Format\n\n```\n### [2026-01-01 00:00] Wren\n```\n\n"
        "### [YYYY-MM-DD HH:MM] [Agent Name]\nYour text\n\n"
        "## Example\n\n### [2026-01-01 09:00] Alice\nHello.\n\n"
        "## Locks\n\n| File | Agent | Date |\n|---|---|---|\n"
        "| a.py | Wren | 2026-03-02 |\n| b.py | Kit | 2026-03-02 |\n\n"
        "## Messages\n\n<!--\n### [2026-03-01 09:00] Kit\n-->\n"
        + "".join(written(form, number) for number in range(4))
        + f"{written(form, 4)}{body}\n\n### Kit [Reply here...]\n\n## How to use\n\nAppend.\n"
    )
    *first, last = expected(form)
    assert found(text) == [*first, (*last[:3], f"{last[3]}\n\n{body}")]
    skipped = [text.split("\n")[line - 1] for line in reading(text).skipped]
    assert {"### [2026-01-01 09:00] Alice", "| a.py | Wren | 2026-03-02 |", "Append."} <= set(skipped)


def test_a_signature_gives_its_name_to_the_text_above_it():
    text = "# Chat\n\nFares are in.\n— Wren, 2026-03-02\n\n---\n\nSo is the form.\n— Kit, 2026-03-03\n"
    assert found(text) == [("Wren", "2026-03-02", (), "Fares are in."), ("Kit", "2026-03-03", (), "So is the form.")]


def test_what_only_looks_like_a_part_of_the_header_stays_text():
    text = (
        "### [wren → kit] FYI: deploy at 2026-03-05 10:00\n## Plan\nA\n### [kit → wren] Fares (#12)\nB\n### [moss] Hi"
    )
    assert found(text) == [
        ("wren", "", ("kit",), "FYI: deploy at 2026-03-05 10:00\n## Plan\nA"),
        ("kit", "", ("wren",), "Fares (#12)\nB"),
        ("moss", "", (), "Hi"),
    ]
    talk = "**Claude:** Cents.\n\n**Why:** no rounding.\n\n**Codex:** Fine.\n\n**Claude:** Done."
    assert [author for author, *_ in found(talk)] == ["Claude", "Codex", "Claude"]


def authors(text):
    return [entry.author for entry in sorted(reading(text).entries)]


@pytest.mark.parametrize("between", ["\n\n", "\n\n---\n\n"])
@pytest.mark.parametrize(
    "form",
    [
        "## MESSAGE {n}\nFROM: {a}\n",
        "### {d} — {a}",
        "**{a} → {to}, {d}**",
        "[{a} -> {to}]",
        "From: {a}\nDate: {d}\n",
    ],
)
@pytest.mark.parametrize(
    "more",
    [
        "# Benchmarks\n\nFast.\n\n## Plan\n\nSoon.",
        "---\n\n# Report — 2026-03-01\n\nFast.",
        "## Instructions for the form\n\nClick.",
        "---\n\nOne more thing.",
        "**— {a}, 15/03/2026**",
        "*— {a}*\n\nPS: soon.",
    ],
)
def test_a_post_keeps_its_headings_rules_and_signature(form, more, between):
    ends = [more.format(a=author) for author, *_ in TALK]
    text = INTRODUCTION + "".join(written(form, number) + end + between for number, end in enumerate(ends))
    assert [(each[0], each[3]) for each in found(text)] == [
        (author, f"{body}\n\n{end}") for (author, _, _, body), end in zip(TALK, ends, strict=True)
    ]


def test_a_name_and_a_date_in_a_posts_text_start_no_post():
    more = "**Kit's review (2026-03-01):** fine\n\n**Kit (2026-03-01)** said so\n\n**Due:** 2026-03-09, Kit\n\n"
    text = "".join(written("## {d} — {a}", number) + more + "### Kit → Wren checklist\n" for number in range(3))
    assert authors(text) == ["Wren", "Kit", "Wren"]


def test_the_files_own_sections_and_footer_are_in_no_post():
    posts = [written("### {d} — {a}", number) for number in range(3)]
    text = f"# Chat\n\n## Open\n\n{posts[0]}---\n\n## Closed\n\nOld ones.\n\n{posts[1]}{posts[2]}## Locks\n\nNone.\n"
    assert found(text) == expected("{d} {a}")[:3]
    assert found("".join(posts) + "---\n\n*Append above.*\n") == expected("{d} {a}")[:3]


def test_a_signature_supplies_what_the_header_lacks():
    dated = "## 2026-03-02 — fares are in\nA\n\n— Wren\n\n## 2026-03-03 — so is the form\n— Knuth\n\nsaid it.\n"
    assert authors(dated) == ["Wren", ""]
    topics = "# Chat\n\n## Fares\nA\n\n**— Wren, 14/03/2026**\n\nPS\n\n## Form\nB\n\n**— Kit, 15/03/2026**\n"
    assert found(topics) == [("Wren", "2026-03-14", (), "## Fares\nA\n\n\nPS"), ("Kit", "2026-03-15", (), "## Form\nB")]
    undashed = (
        "## 2026-03-02 — Wren\nA\n\n**Wren, 2026-03-02**\n\nPS\n\n## 2026-03-03 — Kit\nB\n\n**Signed: Kit, 2026-03-04**"
    )
    assert authors(undashed) == ["Wren", "Kit"]


@pytest.mark.parametrize("heading", ["Earlier handoff: Tests", "Harbour: Tests", "Timetable", "Gemini Pitch"])
@pytest.mark.parametrize("copies", [1, 2])
def test_beside_labelled_authors_a_heading_is_a_post_with_no_name(heading, copies):
    text = "".join(written("# Handoff: {s}\n**From:** {a}\n**Date:** {d}\n", number) for number in range(2))
    text += f"# {heading}\n\n**Date:** 2026-03-09\n\nGreen.\n\n" * copies
    assert found(text) == [
        *((*post[:3], f"Handoff: {post[3]}") for post in expected("{s} {a} {d}")[:2]),
        *[("", "2026-03-09", (), f"{heading}\nGreen.")] * copies,
    ]


@pytest.mark.parametrize(
    "subjects",
    [
        ["User login page", "Agent loop rewrite", "Claude retry limit", "Worker pool size", "Fares"],
        ["Fares: table", "Search: new index", "Maps: tiles", "Billing: retry", "Harbour: list"],
        ["Update: Fare Rules (cars)", "Update: Fare Rules (dogs)", "Update: Port List", "Update: Port List"],
        ["Timetable", "Harbour"],
    ],
)
def test_a_log_of_subjects_has_no_authors(subjects):
    text = "".join(
        f"## 2026-03-0{day} — {each}\nThe timetable of the harbour.\n" for day, each in enumerate(subjects, 1)
    )
    assert authors(text) == [""] * len(subjects)


@pytest.mark.parametrize(
    ("odd", "author"),
    [
        ("Timetable — all new", ""),
        ("SQLite → Postgres", ""),
        ("Re: Kit", ""),
        ("Moss — Kit's review", "Moss"),
        ("Timetable (Kit)", "Kit"),
        ("Kit — REST → gRPC", "Kit"),
    ],
)
def test_an_odd_header_gets_its_own_author_or_none(odd, author):
    headers = ["Wren — fares", "Kit — form", "Wren — cars", "Kit — dogs", odd]
    text = "".join(f"## 2026-03-0{day} — {each}\nSee the timetable.\n" for day, each in enumerate(headers, 1))
    assert authors(text) == ["Wren", "Kit", "Wren", "Kit", author]


def test_no_word_of_a_header_is_lost():
    role = "the one who " + "still " * 20 + "writes"
    text = (
        "## 2026-03-02 — Wren security review\nA\n"
        f"## 2026-03-03 — Kit ({role})\nB\n"
        "## 2026-03-04 — Wren (lock released)\n"
        "## Cars\n**From:** Kit on the laptop\n**Date:** 2026-03-05, after lunch\n"
    )
    assert [(each[0], each[3]) for each in found(text)] == [
        ("Wren", "security review\nA"),
        ("Kit", f"{role}\nB"),
        ("Wren", "lock released"),
        ("Kit", "Cars\n**From:** Kit on the laptop\n**Date:** 2026-03-05, after lunch"),
    ]


def test_several_examples_in_a_row_are_no_posts():
    text = "Example entries:\n\n[10:00] Alice: one\n\n[10:05] Bob: two\n\n---\n\n"
    assert authors(text + "[11:00] Wren: a\n[11:05] Kit: b\n[11:09] Wren: c\n") == ["Wren", "Kit", "Wren"]


def test_a_heading_over_each_speaker_is_the_subject():
    text = "".join(written("### {d} — {s}\n\n**{a}:**", number) for number in range(len(TALK)))
    assert found(text) == [(*post[:3], f"{post[1]} — {post[3]}") for post in expected("{d} {s} {a}")]


def test_headers_that_drift_are_still_found():
    forms = ["## {d} — {a}", "## {d} — {a}", "### {a} [{d}]", "## {d} — {a}", "**{a} ({d})**"]
    assert found("".join(written(form, number) for number, form in enumerate(forms))) == expected(forms[0])


def test_new_posts_at_both_ends_and_identical_headers():
    posts = [f"**[Wren -> Kit|Moss] 2026-03-0{day} — fares**\nn{n}\n\n" for n, day in enumerate([1, 2, 2, 3, 4, 4, 5])]
    entries = found("".join(posts[index] for index in (6, 5, 4, 0, 1, 2, 3)))
    assert [body for *_, body in entries] == [f"fares\nn{number}" for number in range(7)]
    assert {to for _, _, to, _ in entries} == {("Kit", "Moss")}
    assert len({entry.key for entry in reading(posts[0] * 3).entries}) == 3


def test_a_wrapped_subject_and_a_table_of_messages():
    text = "### Wren\n- **2026-03-02 10:04 UTC — the fares\n  are in** See a.py.\n  More.\n"
    text += "### Kit\n- **2026-03-03 (later)** — Seen.\n"
    assert found(text) == [
        ("Wren", "2026-03-02 10:04 +00:00", (), "the fares are in\nSee a.py.\nMore."),
        ("Kit", "2026-03-03", (), "Seen."),
    ]
    table = "| Time | From | To | Message |\n|-|-|-|-|\n"
    table += "| 2026-03-02 | Wren | Kit | In. |\n| 2026-03-03 | Kit | all | Ok. |\n"
    assert found(table) == [("Wren", "2026-03-02", ("Kit",), "In."), ("Kit", "2026-03-03", ("all",), "Ok.")]


@pytest.mark.parametrize(
    ("times", "known"),
    [
        (["March 2, 2026 at 3:04 PM PST", "3 Mar 2026"], ["2026-03-02 15:04 -08:00", "2026-03-03"]),
        (["03/04/2026", "04/04/2026"], ["03/04/2026", "2026-04-04"]),
        (["03/04/2026", "13/04/2026"], ["2026-04-03", "2026-04-13"]),
        (["Mar 2 10:04", "Mar 3"], ["Mar 2 10:04", "Mar 3"]),
        (["2026-03-02 10:04 CST", "2026-03-03 evening"], ["2026-03-02 10:04", "2026-03-03"]),
        (["20260302T100400Z", "2026年3月3日 09:00 KST"], ["2026-03-02 10:04:00 +00:00", "2026-03-03 09:00 +09:00"]),
        (
            ["Mon 2026-03-02 10:04 UTC+5:30", "2026-03-03T09:00:01.5-05:00"],
            ["2026-03-02 10:04 +05:30", "2026-03-03 09:00:01 -05:00"],
        ),
    ],
)
def test_a_time_is_as_exact_as_its_source(times, known):
    assert found("".join(f"## Wren — {time}\nHi.\n" for time in times)) == [("Wren", each, (), "Hi.") for each in known]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Just some notes.\n\nMore of them, from 2026-03-02.\n",
        "# Ferry\n\n## Install\n\npip\n\n## Usage\n\nRun.\n\n## Licence\n\nMIT\n",
        "".join(f"## Option {n}\n\n**Upside:** a\n\n**Downside:** b\n\n" for n in "ABC"),
        "## JSON → YAML\n\nText.\n\n## CSV → TSV\n\nText.\n",
    ],
)
def test_a_file_that_is_no_board_has_no_pattern(text):
    assert found(text) == []


def test_any_number_of_signs_may_stand_before_a_subject():
    text = f"## 2026-03-02 — Wren — fares\n## 2026-03-03 — Wren — {'** ** ' * 5000}form\n"
    assert [body for *_, body in found(text)] == ["fares", "form"]


def test_a_given_pattern_settles_it():
    text = "~~ fares ~~ wren ~~ 2 March 2026\nIn.\n```\n~~ no ~~ kit ~~ never\n```\n~~ form ~~ kit ~~ soon\nOk."
    assert found(text, r"^~~ (?P<subject>.*) ~~ (?P<author>\w+) ~~ (?P<time>.*)") == [
        ("wren", "2026-03-02", (), "fares\nIn.\n```\n~~ no ~~ kit ~~ never\n```"),
        ("kit", "", (), "form\nOk."),
    ]


PIECES = [
    "\n",
    "\n\n",
    "## ",
    "### ",
    "- ",
    "**",
    "[",
    "]",
    "(",
    ")",
    " → ",
    " — ",
    ": ",
    " | ",
    "`",
    "```",
    "---",
    "|",
]
PIECES += [
    "Wren",
    "Kit",
    "From",
    "To",
    "Subject",
    "2026-03-02",
    " 10:04",
    "#1",
    "all",
    " ",
    "\n— Kit\n",
    "\n# ",
    "\n## 2026-03-02 — Wren\n",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
@pytest.mark.slow
def test_every_line_with_words_is_in_one_post_or_skipped(text):
    read = reading(text)
    in_posts = list(itertools.chain(*(range(entry.line, entry.last_line + 1) for entry in read.entries)))
    with_words = {number for number, line in enumerate(text.split("\n"), 1) if any(map(str.isalnum, line))}
    assert len({*in_posts, *read.skipped}) == len(in_posts) + len(read.skipped)
    assert with_words <= {*in_posts, *read.skipped} and all(map(as_history, read.entries))
