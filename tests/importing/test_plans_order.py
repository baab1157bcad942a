"""The order that a plan states, and the one that its layout implies."""

import pytest

from board import InvalidInput
from board.importing.plans.reading import read_plan

PHASES = "## Phase 1\n- [x] T1 A\n- [ ] T2 [P] B\n- [ ] T3 [P] C\n## Phase 2\n- [ ] T4 [P] D\n- [ ] T5 E\n"


def read(text, order=None):
    return read_plan(text, lambda _: False, order)


def implied(text, order=None):
    return [task.implied for task in read(text, order).tasks]


@pytest.mark.parametrize(
    "words",
    [
        "(after 1 and 2)",
        "(After: #1, #2)",
        "(depends on 1-2)",
        "[after tasks 1 & 2]",
        "(blocked by Task 1 through Task 2)",
        "\n  **Depends on:** Task 1 (the schema), Task 2 for its types",
        "\n  - _Dependencies: 1, 2_",
        "\n  - Depends on:\n    - 1\n    - 2",
        "\n  Size: S | Depends on: A, B",
        "*Depende de 1 y 2*",
        "\n  It can start after steps 1 and 2 are done.",
    ],
)
def test_dependencies_in_other_words(words):
    assert read(f"- A\n- B\n- C {words}").tasks[2].stated == [0, 1]


@pytest.mark.parametrize(
    "words",
    [
        "after 1 second",
        "(after 3 seconds)",
        "(after lunch)",
        "(after payments)",
        "(after CI/CD)",
        "(depends on the API being up)",
        "(requires ES2020)",
        "(blocked by #412)",
        "`f(after 9)`",
        "\nRequires Node 20",
        "\nIt does not run after step 1.",
    ],
)
def test_prose_is_no_dependency(words):
    task = read(f"- A\n- B {words}").tasks[1]
    assert (task.stated, task.after_ids) == ([], [])
    assert words.strip() in task.text


def test_posts_and_reviews():
    tasks = read("- A (after k3f9x2mq, fares/T002)\n- B (reviews 1) (after 1)\n- C (reviews fares/2.1)").tasks
    assert [(task.text, task.after_ids, task.stated, task.reviews) for task in tasks] == [
        ("A", ["k3f9x2mq", "fares/T002"], [], None),
        ("B", [], [], 0),
        ("C", [], [], "fares/2.1"),
    ]


def test_the_board_tells_an_id_from_a_word():
    reading = read_plan("- A (after payments)", lambda _: False, is_post=lambda name: name == "payments")
    assert reading.tasks[0].after_ids == ["payments"]


def test_a_group_stands_for_its_tasks():
    tasks = read("- [ ] 1. A\n  - [ ] 1.1 B\n  - [ ] 1.2 C\n- [ ] 2. D (after 1)\n  - [ ] 2.1 E", "free").tasks
    assert [task.stated for task in tasks] == [[], [], [0, 1]]


def test_a_section_of_dependencies():
    plan = PHASES + "## Dependencies\n- T2 blocks T3, T4 (why)\n- T5 depends on T1-T2\n- T5 blocks T1\n- 2 before 5"
    assert [task.stated for task in read(plan).tasks] == [[], [], [1], [1], [0, 1]]


def test_phases_run_in_order_and_marked_tasks_side_by_side():
    assert implied(PHASES) == implied(PHASES, "listed") == [[], [0], [0], [1, 2], [3]]
    assert implied(PHASES, "free") == [[]] * 5
    assert read(PHASES)[2:] == ("listed", "it has phases")


@pytest.mark.parametrize(
    "plan",
    [
        "## 1. Desk\n- [ ] A\n- [ ] B\n## 2. Door\n- [ ] C",
        "- [ ] 1. A\n- [ ] 2. Group\n  - [ ] 2.1 B\n  - [ ] 2.2 C",
        "## Task 1: A\n## Task 2: B\n## Task 3: C",
        "## Task 1: A\n## Task 2: B\nDepends on: the schema\n## Task 3: C\nDepends on: the parser",
        "## Steps\n1. A\n2. B\n3. C",
        "- [ ] 1. A\n  - how\n- [ ] 2. B\n  - how\n- [ ] 3. C",
        "# Plan\nWhy.\n## Changes\n1. A\n   - how\n2. B\n   - how\n3. C",
        "# Plan\n## 1. Desk\nHow.\n## 2. Door\nHow.\n### To-dos\n- [ ] A\n- [ ] B\n- [ ] C",
        "## Plan: Loans\nWhy.\n\n**Steps**\n1. A\n2. B\n3. C\n\n**Decisions**\n- None",
        "## Rules\n- `[P]` is for parallel work\n## Tasks\n- [ ] T1 A\n- [ ] T2 B\n- [ ] T3 C",
        "- [ ] Task: A\n  - [ ] step\n- [ ] Task: B\n  - [ ] step\n- [ ] Task: C",
        "## Implementation order\n1. A\n2. B\n3. C",
        "## Build order\nSo that it always works:\n1. A\n2. B\n3. C",
        "- [ ] 1.1 A\n- [ ] 1.2 B\n- [ ] 2.1 C\n## Notes\n- Tasks 1.1-1.2 can run in parallel with the other team's",
        "## 実装順序\n1. A\n2. B\n3. C",
        "| ID | Task |\n|-|-|\n| T1.1 | A |\n| T1.2 | B |\n| T1.3 | C |",
    ],
)
def test_layouts_that_run_as_listed(plan):
    assert implied(plan) == [[], [0], [1]]


def test_a_flat_list_is_parallel_unless_asked():
    assert read("1. A\n2. B")[2:] == ("free", "it is a flat list")
    assert implied("1. A\n2. B", "listed") == [[], [0]]


@pytest.mark.parametrize(
    "plan",
    [
        "## Tasks\n1. A\n   - how\n2. B\n   - how\n3. C",
        "## Steps\n1. A\n2. B\n3. C (after 1, 2)",
        "# Implementation plan\nWhy.\n\n1. A\n2. B\n3. C",
        "## Plan\n- A\n  how\n- B\n- C",
        "# Plan\n## Todos\n- [ ] A\n- [ ] B\n- [ ] C",
        "## Summary\n- Why\n## Changes\n- A\n- B\n## Code changes\n- C",
        "# TODO\n## A\nWhy.\n## B\nWhy.\n## C\nWhy.",
    ],
)
def test_lists_that_stay_parallel(plan):
    assert implied(plan) == [[], [], []]


NESTED = "- [ ] 1.1 A\n- [ ] 1.2 B\n- [ ] 2.1 C{}\n- [ ] 3. Check\n- [ ] 4.1 D\n"
WAVES = (
    '## Graph\n```json\n{"waves": [{"id": 0, "tasks": ["1.1", "2.1"]}, {"tasks": ["1.2"]}, {"tasks": ["4.1"]}]}\n```'
)


def test_waves_replace_the_layout_and_one_left_out_follows_all_above_it():
    assert implied(NESTED.format("") + WAVES) == [[], [0, 2], [], [1], [3]]
    assert implied(NESTED.format("") + WAVES, "listed") == [[], [0], [1], [2], [3]]


@pytest.mark.parametrize(("clause", "waves"), [(" (after 1.2)", WAVES), ("", WAVES.replace('"1.2"', "1.2.,"))])
def test_waves_that_are_contradicted_or_broken_give_way_to_the_layout(clause, waves):
    assert implied(NESTED.format(clause) + waves) == [[], [0], [1], [2], [3]]


def test_the_parts_of_a_group_in_a_wave_keep_their_order():
    waves = '## Graph\n```\n{"waves": [{"tasks": [1, 2]}, {"tasks": [3]}]}\n```'
    plan = "- [ ] 1. Desk\n  - [ ] 1.1 A\n  - [ ] 1.2 B\n- [ ] 2. C\n- [ ] 3. D\n"
    assert implied(plan + waves) == [[], [0], [], [0, 1, 2]]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Setup: T2 and T3 (different files) can run in parallel", [[], [0], [0], [1, 2]]),
        ("T3 can be written in parallel with T2", [[], [0], [0], [1, 2]]),
        ("T2 and T3 cannot run in parallel", [[], [0], [1], [2]]),
        ("T1 and T3 can run in parallel", [[], [0], [1], [2]]),
    ],
)
def test_a_note_lets_neighbours_run_side_by_side(note, expected):
    assert implied(f"## Phase 1\n- [ ] T1 A\n- [ ] T2 B\n- [ ] T3 [P] C\n- [ ] T4 D\n## Notes\n- {note}") == expected


@pytest.mark.parametrize(
    ("work", "expected"), [("## Build order\n1. A\n2. B", [[], [0], [1]]), ("## Changes\n- A\n- B", [[], [], [0, 1]])]
)
def test_a_closing_section_of_tests_follows_the_rest_and_leaves_its_order_alone(work, expected):
    assert implied(f"Why.\n{work}\n## Test plan\n- Add a test of fines") == expected


def test_a_closing_list_reorders_the_tasks():
    plan = "## Task 1: A\n## Task 2: B\n## Task 3: C\n## Suggested order\n1. **Task 1**\n2. **Task 3**: C\n3. Task 2"
    assert implied(plan) == [[], [2], [0]]


@pytest.mark.parametrize(("second", "third"), [("(P) B", "C (P)"), ("B", "C, *parallel with step 2*")])
def test_side_by_side_in_other_words(second, third):
    assert implied(f"## Steps\n1. A\n2. {second}\n3. {third}\n4. D") == [[], [0], [0], [1, 2]]


def test_two_groups_that_each_run_side_by_side_keep_their_order():
    plan = "".join(f"## Task {number}: A\n" for number in range(1, 6))
    plan += "## Notes\n- Tasks 2-3 can run in parallel\n- Task 4 and Task 5 are independent"
    assert implied(plan) == [[], [0], [0], [1, 2], [1, 2]]


def test_groups_in_brackets_and_ranges_with_arrows():
    plan = PHASES + "## Dependencies\n- The shelves (T1-T2) before the desk (T3)\n- T4 → T5 in parallel"
    assert [task.stated for task in read(plan).tasks] == [[], [], [0, 1], [], []]


def test_a_task_without_the_field_keeps_its_place():
    plan = "".join(f"## Task {number}: A\nDepends on: none\n" for number in range(1, 7)) + "## Task 7: Check"
    assert implied(plan) == [[]] * 6 + [[0, 1, 2, 3, 4, 5]]


def test_the_number_of_an_issue_is_no_place():
    assert read("- Issue #2: A\n- Issue #7: B\n- C (after #2)").tasks[2].stated == [0]


def test_kinds_of_tests_run_side_by_side_before_the_code():
    plan = "## Phase 1\n### Unit tests\n- [P] T1 A\n### Browser tests\n- [P] T2 B\n### Code\n- [P] T3 C"
    assert implied(plan) == [[], [], [0, 1]]


def test_a_word_before_a_label_in_a_field():
    assert read("- K1: A\n- K2: B\n  Depends on: approved K1").tasks[1].stated == [0]


def test_a_task_may_follow_all_above_it():
    assert read("- A\n- B\n- C\n  Depends on: all of the above\n- D").tasks[2].stated == [0, 1]


def test_fields_replace_the_order_within_a_phase():
    task = "### Task {}: A\nDepends on: {}\n"
    first = "".join(task.format(*each) for each in [(1, "none"), (2, "None"), (3, "Task 1")])
    assert implied(first) == [[], [], []]
    assert implied(f"## Phase 1\n{first}## Phase 2\n{task.format(4, '—')}") == [[], [], [], [1, 2]]


def test_the_layout_gives_way_to_what_is_stated():
    tasks = read("## Phase 1\n1. A (after 3)\n2. B\n3. C\n4. D").tasks
    assert [(task.stated, task.implied) for task in tasks] == [([2], [2]), ([], []), ([], [1]), ([], [0])]


def test_long_parallel_runs_keep_their_order_with_few_edges():
    edges = implied("## Phase 1\n" + "- [P] A\n" * 100 + "## Phase 2\n" + "- [P] B\n" * 100)
    assert edges[99] == list(range(99)) and edges[100:] == [[99]] * 100


@pytest.mark.parametrize("second", ["B (after 2)", "B (after 7)", "B (after 3-1)", "(after 1)", "", "B (reviews 1, 3)"])
def test_a_wrong_line_is_named(second):
    with pytest.raises(InvalidInput, match=r"^Line 2 of the plan"):
        read(f"1. A\n2. {second}\n3. C")


def test_a_number_that_two_tasks_have_is_unclear():
    with pytest.raises(InvalidInput, match=r"Line 5 .* several tasks"):
        read("1. A\n2. B\n## Next\n1. C\n2. D (after 1)")


def test_all_errors_are_listed_at_once_and_bounded():
    with pytest.raises(
        InvalidInput, match=r"(?s)Line 1 .* waits for it.*Line 2 .*Line 3 .* names 99.*There are 12 more"
    ):
        read("- A (after 2)\n- B (after 1)\n" + "- C (after 99)\n" * 30)


def test_ranges_cannot_grow_without_bound():
    with pytest.raises(InvalidInput, match="too many dependencies"):
        read("- A\n" * 1000 + "- B (after 1-1000)\n" * 1001)
