"""Which parts of a plan become tasks, and with what text and labels."""

import pytest

from board import InvalidInput
from board.importing.plans.reading import read_plan, unnumbered


def read(text):
    return read_plan(text, exists=lambda path: path == "Makefile")


def titles(text):
    return [task.text.partition("\n")[0] for task in read(text).tasks if not task.is_done]


@pytest.mark.parametrize(
    "signs",
    [
        ("1.", "2.", "3."),
        ("1)", "2)", "3)"),
        ("1.",) * 3,
        ("-",) * 3,
        ("•",) * 3,
        ("-\t[\xa0]",) * 3,
        ("* [ ]",) * 3,
        ("[ ]",) * 3,
        ("- [ ] 1.", "- [ ] 2.", "- [ ] 3."),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_every_kind_of_list_reads_the_same(signs, newline):
    texts = ["Parse `src/a.py`", "Build with `Makefile` and `make all`", "Wire up the CLI (after 1, 2)"]
    lines = ["\ufeff# Plan", "The steps:", *(f"{sign} {text}" for sign, text in zip(signs, texts, strict=True))]
    assert [
        (task.label, task.text, task.stated, task.implied, task.paths) for task in read(newline.join(lines)).tasks
    ] == [
        ("1", texts[0], [], [], ["src/a.py"]),
        ("2", texts[1], [], [], ["Makefile"]),
        ("3", "Wire up the CLI", [0, 1], [], []),
    ]


LAYOUTS = {
    "phases among notes": """
# Tasks: Loans
## Format
- **[P]**: side by side
## Phase 1: Shelves
**Test criteria**:
- it lends
- [ ] T001 [P] Lend
## Phase 2: Notes and risks
- [ ] **T002** Return
## Before merging
- [ ] Every task has a test
## Dependencies
- T001: first
""",
    "task headings with steps": """
### Task 1: Lend
- [ ] **Step 1: Write a test**
```python
# - [ ] no task
```
## Task 2 — Return
**Step 1: Commit**
## Final checks
- [ ] It builds
""",
    "a fence quoted in a fence": (
        "## Task 1: Lend\n```md\n```sh\nls\n```\n## Task 7: No\n```\n## Task 2: Return\n```\nx\n```"
    ),
    "a fence that is never closed": "## Task 1: Lend\n```sh\nls\n## Task 2: Return",
    "nested numbers": "- [ ] 1.0 Desk\n  - [ ] 1.1 Lend\n  - [ ]* 1.2 Return\n  - [x]* 1.3 Renew",
    "nested numbers, not indented": "- [ ] 1. Desk\n- [ ] 1.1 Lend\n- [ ] 1.2 Return",
    "work above its tests": "- [ ] 1. Lend\n  - Stamp the card\n- [ ]* 1.1 Return",
    "named tasks with subtasks": (
        "## Acceptance criteria\n1. Works\n## Tasks\n- [ ] Task 1: Lend\n  - [ ] 1.1 Stamp\n- [~] Task: Return"
    ),
    "boxes under a plain bullet": "- Desk\n  - [ ] Lend\n    - [ ] Stamp\n  - [ ] Return",
    "a table": (
        "| # | Task | Status |\n|-|-|-|\n| 1 | [Lend](a.md) | open |\n| 2 | Return | blocked |\n| 3 | Renew | ✅ |"
    ),
    "front matter": '---\nname: x\ntodos:\n  - id: a\n    content: Lend\n  - id: b\n    content: "Return"\n---\n1. Why',
    "other front matter": "---\ntags:\n- desk\n---\n- Lend\n- Return",
    "numbered changes": (
        "## Context\nWhy.\n- fact\n## Changes\n### 1. Lend\nHow.\n- detail\n### 2. Return\nHow.\n## Testing\n- [ ] Try"
    ),
    "unnumbered changes": "## Changes\n### Lend\nHow.\n- detail\n### Return\nHow.",
    "numbered steps": (
        "Why.\n## Approach\n1. Lend\n   1. Stamp\n2. Return\n## Verification\n1. Try\n## Future work\n- Renew"
    ),
    "only a list of files": "Why.\n## Files to change\n1. Lend\n2. Return\n## Verification\n1. Try",
    "phases of bullets": "### **Phase 1: Out**\n- Lend\n- Acceptance: it builds\n### **Phase 2: In**\n- Return",
    "phases of prose": "## Stage 1: Lend\n**Goal**: out\n## Stage 2: Return\n**Goal**: in",
    "a to-do list": "Ours.\n## Bugs\n- Lend\n## Features\n- Return\n## Done\n- Renew\n## Notes\n- Be kind",
    "html": (
        "<details>\n<summary>Desk</summary>\n- [ ] Lend\n</details>\n"
        "\n<!--\n- [ ] Renew -->\n- [ ] Return <!-- id: 2 -->"
    ),
    "headings under files to change": "Why.\n## Files to modify\n### 1. Lend\nHow.\n### 2. Return\n## Testing\n- Try",
    "files to change after a design": "Why.\n## Design\n1. Loop\n2. Emit\n## Files to change\n- Lend\n- Return",
    "a phase that has no steps yet": "## Phase 1: Out\n### Step 1: Lend\n## Phase 2: Return\n- Stamp",
    "a backlog after numbered tasks": "## Phase 1\n- [x] 1.1 Renew\n- [ ] 1.2 Lend\n## Backlog\n- [ ] Return",
    "checks for each phase": "## Phase 1\n- [ ] T1 Lend\n- [ ] T2 Return\n## At the end\n### Phase 1\n- [ ] It lends",
    "ticks that only praise": "## Gains\n✅ Fast\n✅ Small\n## Steps\n1. Lend\n2. Return\n\nThat is all.",
    "things to consider": "Why.\n## Steps\n1. Lend\n2. Return\n## Other considerations\n1. Fines?",
    "a table under a heading of notes": (
        "## Status\n| # | Task | Status |\n|-|-|-|\n| 1 | Lend | open |\n| 2 | Return | open |\n## Stuck\n- Task 2: ink"
    ),
    "a table for each state": (
        "## Doing\n| ID | Task |\n|-|-|\n| - | - |\n## Review\n| ID | Task |\n|-|-|\n| LIB-1 | Lend |\n"
        "## Backlog\n| Priority | ID | Task | Needs |\n|-|-|-|-|\n| P1 | LIB-2 | Return | - |"
    ),
    "what to leave alone": "## Summary\n- Loans\n## Key changes\n- Lend\n- Keep the fines as they are\n- Return",
    "a section of no changes": "## Changes\n### 1. Lend\nHow.\n### 2. Return\nHow.\n### 3. No schema changes\n- Good",
    "boxes under a topic": "## Desk\n- [ ] Lend\n## Commands\n- [ ] Return\n## Research questions\n- Fines?",
    "a title that sounds finished": "# Loans (merged)\n1. Lend\n2. Return",
    "phases as numbered items": "1. **Phase 1: Lend**\n   - Stamp\n   - Smile\n2. **Phase 2: Return**\n   - Shelve",
    "a second table of the same tasks": (
        "| ID | Task | Status |\n|-|-|-|\n| K1 | Lend | open |\n| K2 | Return | open |\n\n"
        "| Task | Covers |\n|-|-|\n| K1 | Cards |\n| K2 | Shelves |"
    ),
    "phases that end in checks": (
        "## Phase 1: Lend\n### Goal\nOut.\n### Visual verification\n- [ ] A stamp\n## Phase 2: Return\n### Goal\nIn."
    ),
    "a phase as the title": "# Phase 4: Loans\nWhy.\n## Fines\n1. Count the days\n## Steps\n1. Lend\n2. Return",
    "an order that sums up the files": (
        "Why.\n## Files to change\n### 1. Lend\nHow.\n### 2. Return\nHow.\n## Implementation order\n1. Out\n2. In"
    ),
    "only critical files": "Why.\n## Critical files\n- Lend\n- Return\n## What this gives us\n- Fewer fines",
    "headings of files": (
        "Why.\n## Solution\n1. It is late\n2. So it is\n## Changes\n### Lend\nIn `a.py`.\n### Return\nIn `b.py`."
    ),
    "headings with fields": (
        "# To do\n## Urgent\n### Lend\n- **Status**: open\n- Why\n## Later\n### Return\n- **Status**: open"
    ),
    "headings alone": "# TODO\n## Lend\n## <s>Renew</s>\n## Return",
    "numbered lines in bold": "Why.\n## Changes\n**1. Lend**\n- Stamp\n\n**2.** Return",
    "one step among numbered changes": ("Why.\n## Steps\n### 1. Lend\nHow.\n### 2. Return\nHow.\n## Step 9: Docs"),
    "phases in numbered chapters": (
        "## 1. Goal\nWhy.\n## 2. Data\nRows.\n## 3. Order of work\n### Phase 1: Lend\nHow.\n### Phase 2: Return\nHow."
    ),
    "a table of facts before the steps": (
        "| # | Part | Status |\n|-|-|-|\n| 1 | Cards | done |\n| 2 | Fines | none |\n\n## Steps\n1. Lend\n2. Return"
    ),
    "a table of before and after": (
        "| ID | Task | Status |\n|-|-|-|\n| K1 | Lend | open |\n| K2 | Return | open |\n\n"
        "| Item | Before | After |\n|-|-|-|\n| Tests | 2 | 5 |"
    ),
    "phases among the items": "1. Phase 1: Out\n2. Lend\n3. Phase 2: In\n4. Return",
    "a formatter's broken lines": "- [ ]\n  1. Lend\n  - Stamp\n- [ ] \n\n  2. Return",
    "boxes in backticks": "`[ ]` Lend\n`[x]` Renew\n`[ ]` Return",
    "lines marked TODO": "TODO:\n\nTODO: Lend\nTODO: Return",
    "boxes under a word for notes": "## Desk\n- [ ] Lend\n## Structure and views\n- [ ] Return\n## Goals\n- [ ] Fast",
    "several plans in a file": "# Task: Out\n## Plan\n- [ ] Lend\n# Task: In\n## Plan\n- [ ] Return\n## Review\nDone.",
    "a task as the title": "## Task: Loans\n### Breakdown\n1. Lend\n2. Return",
    "phases that list their files": (
        "## Phase 1: Lend\nWhy.\n\n**Files:**\n- `a.py`\n\n**Changes:**\n1. Add a stamp\n2. Add a date\n"
        "## Phase 2: Return\nWhy.\n\n**Files:**\n- `b.py`"
    ),
    "all under a heading of notes": "# Plan\n## Overview\nWhy.\n\n- [ ] 1. Desk\n- [ ] 1.1 Lend\n- [ ] 1.2 Return",
    "tables under priorities": (
        "### Critical\n| Area | Gap |\n|-|-|\n| Lend | none |\n### Minor\n| Area | Gap |\n|-|-|\n| Return | slow |"
    ),
    "a status against an empty box": "- [ ] Lend\n- [ ] Renew\n  - Status: completed\n- [ ] Return\n  - Status: open",
    "bare lists under headings": "# Plan\n## Add the front desk\n- Lend\n## Add the back door\n- Return",
    "bare lists in numbered sections": "# Plan\n## 1. Add the front desk\n- Lend\n## 2. Add the back door\n- Return",
    "boxes only for what is done": "Ours.\n- Lend\n- Return\n## Done\n- [x] Renew",
    "lists that a line brings in": "# Loans\nWhy.\n## Desk\nFirst.\n1. Lend\n## Door\nThen.\n1. Return",
    "boxes under headings that ask for a change": (
        "# Loans\nWhy.\n\n```\nx\n```\n## 1. Add `desk.py`\n- [ ] Lend\n## 2. Add `door.py`\n- [ ] Return"
    ),
    "a range of tasks": "## Task 1: Lend\nHow.\n## Tasks 2-5: Return\nHow.",
    "steps under a design": "Why.\n## Design\n**Steps**\n1. Lend\n2. Return\n\n**Verification**\n1. Try",
    "other languages": "## 任务 1：Lend\n- 细节\n## 任务 2：Return",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_level_of_the_work_is_found(layout):
    assert titles(LAYOUTS[layout]) == ["Lend", "Return"]


@pytest.mark.parametrize(
    "first",
    [
        "- [X] A",
        "- [V] A",
        "- ✅ A",
        "- [✓] A",
        "- ~~A~~",
        "- [ ] ~~A~~",
        "- A (done)",
        "- A ✅",
        "- [ ] A ✅ DONE",
        "- DONE: A",
    ],
)
def test_ticks(first):
    reading = read(f"{first}\n- [ ] B")
    assert [(task.text, task.is_done) for task in reading.tasks] == [("A", True), ("B", False)]
    assert reading.skipped == [(1, "A", "finished")]


@pytest.mark.parametrize("first", ["A ✅", "A\n**Status:** Complete", "A\n- [x] one\n- [x] two"])
def test_finished_headings(first):
    assert titles(f"## Task 1: {first}\n## Task 2: B\n- [x] one\n- [ ] two") == ["B"]


def test_an_overview_ticks_and_orders_the_headings_below_it():
    overview = "| ID | Task | Depends on | Status |\n|-|-|-|-|\n| T1 | A | - | done |\n| T2 | B | T1 | open |\n"
    tasks = read(f"{overview}## T1: A\n## T2: B\nHow.").tasks
    assert [(task.text, task.is_done, task.stated) for task in tasks] == [("A", True, []), ("B\nHow.", False, [0])]


@pytest.mark.parametrize(
    "title",
    [
        "S3 upload",
        "Fix 404 Page",
        "2.5 GB files",
        "Set the state to DONE",
        "Use a (fixed) width",
        "Fix 3 typos",
        "Show ✓, 3 times",
        "Keep the cache warm",
        "No error on empty input",
        "Übersetze 页脚",
    ],
)
@pytest.mark.parametrize("sign", ["-", "1."])
def test_a_title_is_not_taken_for_a_label_or_a_tick(sign, title):
    assert titles(f"{sign} {title}\n{sign} EC2 sizing\n{sign} C (after 1)") == [title, "EC2 sizing", "C"]


def test_a_lone_phase_among_items_is_a_task():
    assert titles("1. Phase 1 of the move\n2. B\n3. C") == ["Phase 1 of the move", "B", "C"]


def test_versions_are_no_nested_numbers():
    assert titles("- Upgrade\n  - 3.11 first\n  - 3.12 next\n- 3.13 support") == ["Upgrade", "3.13 support"]


def test_what_stands_under_an_item_is_its_text():
    plan = "1. [ ] **Lend** (priority 2) (@Web Dev)\n  More.\n\n  - [x] a step\n  ```make\n  \t- [x] rule\n  ```\n2. B"
    task = read(plan).tasks[0]
    assert task.text == "Lend\nMore.\n\n- [ ] a step\n```make\n\t- [x] rule\n```"
    assert (task.priority, task.to) == (2, ["Web Dev"])


def test_text_that_is_not_indented_belongs_to_the_item_above_it():
    unit = "- [ ] **Unit {0}: Part**\n\n**Files:**\n- `src/{0}.py`\n\n**Verification:**\n- it runs\n\n"
    tasks = read(unit.format(1) + unit.format(2) + "## Risks\n- `src/3.py`").tasks
    assert [task.paths for task in tasks] == [["src/1.py"], ["src/2.py"]]


def test_a_to_do_gets_the_section_that_describes_it():
    todos = "---\ntodos:\n- id: a\n  content: Store the loan dates\n- id: b\n  content: Print overdue letters\n---\n"
    body = "# Loans\n## Context\nLoan dates.\n## 1. Overdue letters\nIn `src/mail.py`.\n## 2. Loan dates\nAs UTC.\n"
    assert [(task.text, task.paths) for task in read(todos + body + "## 3. Paint\nIn `a.css`.").tasks] == [
        ("Store the loan dates\n\n## 2. Loan dates\nAs UTC.", []),
        ("Print overdue letters\n\n## 1. Overdue letters\nIn `src/mail.py`.", ["src/mail.py"]),
    ]


def test_bullets_that_name_files_are_preferred_to_those_that_describe_the_result():
    plan = "# Loans\nWhy.\n## What users get\n- A due date\n## Technical details\n- Extend `a.py`\n- Test it"
    assert titles(plan) == ["Extend `a.py`", "Test it"]


def test_bullets_that_change_files_are_work_under_any_heading():
    plan = "Why.\n## Key changes\n- Lend\n## Wiring\n- Update `a.py`\n## Public interface\n- Loans have a date"
    assert titles(plan) == ["Lend", "Update `a.py`"]


def test_renumbering_and_ticking_leave_the_text_alone():
    before = read("## Task 1: A\n- [ ] step\n## Task 2: B (after 1)").tasks
    after = read("## Task 4: A ✅\n- [x] step\n## Task 5: B (after 4)").tasks
    assert [task.text for task in before] == [task.text for task in after] == ["A\n- [ ] step", "B"]


@pytest.mark.parametrize(
    ("plan", "labels"),
    [
        ("## Phase 1\n1. A\n2. B\n## Phase 3\n1. C", ["1.1", "1.2", "3.1"]),
        ("- [ ] T1 A\n- [ ] T2 B\n- [ ] T1 C", ["T1", "T2", "T1-2"]),
        ("- A\n1. B\n2. C", ["1-2", "1", "2"]),
        ("## TASK-01: A\n## TASK-02: B", ["TASK-01", "TASK-02"]),
        (f"---\ntodos:\n- id: {'a b' * 20}\n  content: A\n---", [("a-b" * 8)]),
    ],
)
def test_labels_are_unique_and_plain(plan, labels):
    assert [task.label for task in read(plan).tasks] == labels


def test_headings_give_priority():
    plan = "## 🔴 Urgent\n- [ ] A\n## High priority\n- [ ] B\n- [ ] C (priority 7)\n## Other\n- [ ] D\n## Later\n- E"
    assert [task.priority for task in read(plan).tasks] == [2, 1, 7, 0, -1]


def test_what_is_passed_over_is_listed():
    plan = (
        "# Plan\nSome\nwords.\n\n- [ ] A\n  Depends on: Task 9\n"
        "## Notes\n- Be kind\n  - very\n\n| a | b |\n|-|-|\n| 1 | 2 |"
    )
    assert read(plan).skipped == [
        (2, "Some", "prose"),
        (5, "9", "a dependency that names no one task"),
        (8, "Be kind", "note"),
        (11, "| a | b |", "table"),
    ]


def test_a_heading_that_names_a_file_is_a_change_whatever_stands_above_it():
    plan = (
        "Why.\n## Changes\n### Desk\n#### `a.py`\n- Lend\n### Resources\n#### `b.xml`\n- Draw\n## Verification\n- Try"
    )
    assert titles(plan) == ["`a.py`", "`b.xml`"]


@pytest.mark.parametrize(
    ("second", "tests", "more"),
    [("Return", "Add a test of fines", ["Tests"]), ("Return", "Run the tests", []), ("Test it", "Add a test", [])],
)
def test_new_tests_that_no_task_is_for_are_a_task(second, tests, more):
    assert titles(f"Why.\n## Steps\n1. Lend\n2. {second}\n## Tests\n- {tests}") == ["Lend", second, *more]


def test_priorities_in_other_languages():
    plan = "## HAUTE PRIORITÉ\n- [ ] A\n## Prioridad media\n- [ ] B\n## Niedrige Priorität\n- [ ] C"
    assert [task.priority for task in read(plan).tasks] == [1, 0, -1]


def test_a_long_text_is_cut():
    text = read("## Task 1: A\n" + ("é" * 500 + "\n") * 100).tasks[0].text
    assert len(text.encode()) < 64 * 1024 and text.endswith("The plan has the rest.)")


@pytest.mark.parametrize(
    "plan",
    ["", "Only prose.", "# Desk\n## Loans\nThey last.\n## Fines\nThey grow.", "## Notes\n- Be kind", "```\n- A\n```"],
)
def test_a_plan_without_tasks_is_refused(plan):
    with pytest.raises(InvalidInput, match="no tasks"):
        read(plan)


@pytest.mark.parametrize(
    "text",
    [
        "A\nDepends on: Task {0}",
        "A\n- **Depends on:** {0}, `K{1}` | Size: 3",
        "A\n- Dependencies:\n  - {0}\n  - {1}",
        "A, after T00{0}",
        "A, which starts after {0} and {1}.",
        "Use what Step {0}.1 and tasks {0}-{1} made",
        "A\n- [ ] **Step {0}: Test**\n- [ ] {1}.1 Stamp",
    ],
)
def test_the_numbers_of_other_tasks_are_masked(text):
    assert unnumbered(text.format(1, 2)) == unnumbered(text.format(9, 10))


@pytest.mark.parametrize(
    "text",
    [
        "Retry 3 times",
        "Stop after 3 seconds",
        "Fix 3 typos in S3, which requires Node 20",
        "Edit src/step2.py and `step 2`",
        "A\n```\nstep 2\n```",
        "A\n- Depends on:\n- 3 retries",
    ],
)
def test_other_numbers_stay(text):
    assert unnumbered(text) == text


def test_too_many_tasks_are_refused():
    with pytest.raises(InvalidInput, match="at most 10000"):
        read("- A\n" * 10_001)


def test_deep_nesting_loses_no_task():
    assert titles("".join(" " * depth + "- A\n" for depth in range(0, 600, 2)) + "- B") == ["A", "B"]
