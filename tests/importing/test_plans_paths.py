"""The paths that a plan's tasks name."""

import pytest

from board.importing.plans.reading import read_plan


def paths(text):
    return read_plan(f"- [ ] Change {text}", lambda path: path in ("Makefile", "tools/bin")).tasks[0].paths


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("src/a.py, and (lib/b.rs).", ["src/a.py", "lib/b.rs"]),
        ("`./src/a.py:10-40` and tests/a.py::test_b", ["src/a.py", "tests/a.py"]),
        ("**setup.py** and .gitignore", ["setup.py", ".gitignore"]),
        ("`Makefile`, tools/bin and src/desk/", ["Makefile", "tools/bin", "src/desk/"]),
        ("`src/**` and `*.md`", ["src/**", "*.md"]),
        ("app/(shop)/[id]/+page.svelte", ["app/(shop)/[id]/+page.svelte"]),
        ("`src/{a,b}.py`", ["src/a.py", "src/b.py"]),
        ("`src\\desk\\a.cs`", ["src/desk/a.cs"]),
        ("the imports in src/a.py and the references in b.md", ["src/a.py", "b.md"]),
        ("it: remove user names from src/a.py", ["src/a.py"]),
        ("the retry pattern in src/a.py", ["src/a.py"]),
        ("logins using tokens in src/a.py", ["src/a.py"]),
        ("it\n  - Files: `src/a.py`\n  - Test: tests/a.py\n  - It feeds `src/b.py`", ["src/a.py", "tests/a.py"]),
        ("it\n  - Verify the sums in tests/a.py", ["tests/a.py"]),
        ("it\n  - Review the parser `src/a.py`", ["src/a.py"]),
        ("在src/a.py中添加", ["src/a.py"]),
        ("[src/a.ts](file:///home/x/src/a.ts)", ["src/a.ts"]),
        ("[`a.ts`](src/a.ts)", ["src/a.ts"]),
        ("`ci.yml` to use `owner/action`", ["ci.yml"]),
        ("package.json and web/package.json", ["package.json", "web/package.json"]),
        ("`a.py` in `src/`\n  - Write `src/a.py`", ["src/a.py"]),
        ("`a.py`, and confirm that `b.py` is happy", ["a.py"]),
        ("`a.py` so that the totals in `b.py` add up", ["a.py"]),
        ("the sums in `a.py` and the dates in `b.py`, then wire `d.py`", ["a.py", "b.py", "d.py"]),
        ("`a.py`, which is read by `b.py`. Register it in `d.py`", ["a.py", "d.py"]),
        ("the parser, check its input in src/a.py", ["src/a.py"]),
        ("`README.md`: say that rates live in `src/a.py`", ["README.md"]),
        ("`a.py`\n  - A `Loan` class (taken out of b.py)\n  - `d.py`: add the route", ["a.py", "d.py"]),
        ("`a.py` along the same lines, mirroring\n  `b.py`", ["a.py"]),
        ("`src/a.py`\n  - Add the route `loans/late/`", ["src/a.py"]),
        ("[README.md](/home/ana/desk/README.md)", ["README.md"]),
        ("`/Users/ana/code/desk/src/a.py` and /src/b.py", ["src/a.py", "src/b.py"]),
        ("/home/ana/desk/tools/bin/lend.sh and /home/ana/desk/Makefile", ["tools/bin/lend.sh", "Makefile"]),
        ("it\n  ### Files\n  | File | Why |\n  |-|-|\n  | `a/b.py` | new |\n  It feeds `c/d.py`", ["a/b.py"]),
        ("it\n  Files: `a/b.py`\n  Update the registry in `c/d.py`, which `e/f.py` reads", ["a/b.py", "c/d.py"]),
        ("it\n  - Create placeholder `a.vue` and each `b.vue`", ["a.vue", "b.vue"]),
        ("`README.md`, the `docs/a.md` title and `b.md`", ["README.md", "docs/a.md", "b.md"]),
        ("`src/a.py` (contracts/loans.md)", ["src/a.py"]),
        ("`src/a.py` (`tests/a.py`, with a fake clock)", ["src/a.py", "tests/a.py"]),
        ("the images in `frontend/public/` and docs/", ["frontend/public/", "docs/"]),
        ("src/a.kt·b.kt와 src/d.tsとsrc/e.tsの型", ["src/a.kt", "b.kt", "src/d.ts", "src/e.ts"]),
        ("`src/a.ts::lend(book, *, days)` and desk/b.c/.h", ["src/a.ts", "desk/b.c", "desk/b.h"]),
        ("`desk/src/.../Loan.java`", ["desk/src/**/Loan.java"]),
        ("`LICENSE`, the justfile and `vite.config.*`", ["LICENSE", "justfile", "vite.config.*"]),
        ("`D:\\work\\desk\\src\\a.py` and `D:\\work\\desk\\README.md`", ["src/a.py", "README.md"]),
        ("`~/desk/src/App.tsx` and `~/desk/package.json`", ["src/App.tsx", "package.json"]),
        ("`late-fee.bru` and desk/wdt/regs.dml", ["late-fee.bru", "desk/wdt/regs.dml"]),
        ("`src/a.ts#lend()`: pass `days`. Widen `b.md:15`", ["src/a.ts", "b.md"]),
        ("it\n  - Run `make test` and capture the output to `out/test.txt`", ["out/test.txt"]),
        ("it\n  - Create deploy/, including deploy/live/ and deploy/test/", ["deploy/"]),
        ("desk/\\*_/_.go", ["desk/**/*.go"]),
        ("`a.css`, and import it from `app/layout.tsx`", ["a.css", "app/layout.tsx"]),
        ("[a.md](file:///home/x/a.md)", ["a.md"]),
        ("it\n  - References:\n    - `src/old.py`\n  - File: src/new.py", ["src/new.py"]),
    ],
)
def test_paths(text, expected):
    assert paths(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "`/api/users` and /etc/hosts.conf",
        "`~/a.py`, `../a.py`, `C:\\a.py` and `.git/config`",
        "https://example.com/a.py and `example.com/a/b`",
        "`dict.get`, `res.json` and v1.2.3, e.g. this",
        "Node.js, React/Next.js, and/or CI/CD",
        "`application/json`, `@scope/name` and `w-1/2`",
        "[the design](docs/design.md) and [a.md](a.md)",
        "`src/<name>.py` and `f(src/a.py)`",
        "it with `pytest tests/a.py`, then run pytest tests/b.py",
        "it\n  - Analyze `src/desk/`",
        "`n/a` on the `wip/*` branch",
        "it\n  - Search `src/**` and docs/a.md for the old name",
        "it, and import the rates from `src/a.py`",
        "it, following the retry pattern in src/a.py",
        "it using the cases in `design.md`",
        "it, while `src/a.py` stays unchanged",
        "it\n  - Review src/a.py\n  - Acceptance: src/b.py is short",
        "it. Run the linter on `src/a.py` and src/b.py",
        "it\n  - Keep `a.py` and `b.py` wholly untouched",
        "it\n  - From `web/`, run the linter",
        "it\n  - Nothing wraps it in `try/except`",
        "`/home/ana/.config/src/a.py` and `/home/ana/notes.md`",
        "借出/归还/续借",
        "the keys `loans.filter.*` of all public/internal methods",
        "the URL pattern to `loans/late/` on `my-desk.com`",
        "`On*Loan.Notify` and `Desk.Tests.Loans.*`",
        "`ana/late-fees`, `video/*`, `lend/return/renew` and `api.example.ai/v1/`",
        "the keys Enter/→ in `Desk\\Loans`",
        "the offsets `T-2/T/T+2`",
        "it (see docs/a.md and docs/b.md)",
        "it\n  - _Leverage: src/a.py, src/b.py_",
        "it\n  ```\n  src/a.py\n  ```",
    ],
)
def test_what_is_no_path(text):
    assert paths(text) == []


def test_a_bare_name_takes_the_one_folder_that_the_plan_gives_it():
    plan = "- [ ] Edit a.py, b.py and README.md\n## Notes\n- src/a.py, src/b.py, lib/b.py, lib/README.md"
    assert read_plan(plan, lambda _: False).tasks[0].paths == ["src/a.py", "b.py", "README.md"]


def test_a_task_without_paths_has_the_files_of_its_group():
    plan = "## Changes in `src/a.py` and docs/\n- [ ] Widen it\n- [ ] Test it in tests/a.py"
    assert [task.paths for task in read_plan(plan, lambda _: False).tasks] == [["src/a.py"], ["tests/a.py"]]


def test_a_check_claims_only_what_it_says_to_change():
    plan = "## Task 1: Verify\nThe totals of src/a.py hold.\nThen update docs/a.md."
    assert read_plan(plan, lambda _: False).tasks[0].paths == ["docs/a.md"]


def test_a_list_of_files_is_shared_out_among_the_steps():
    plan = (
        "## Steps\n1. Add `LoanTable`\n2. Print overdue letters\n## Files to modify\n- `src/mail.py`: overdue letters\n"
        "- `src/db.py`: `LoanTable`\n- `src/old.py`: a reference for overdue letters"
    )
    assert [task.paths for task in read_plan(plan, lambda _: False).tasks] == [["src/db.py"], ["src/mail.py"]]


def test_a_listed_file_goes_to_the_step_that_names_its_class():
    plan = "## Steps\n1. Sort\n   - In `LoanTable`\n2. Print\n## Files to modify\n- `app/loan_table.py`\n- `app/b.py`"
    assert [task.paths for task in read_plan(plan, lambda _: False).tasks] == [["app/loan_table.py"], []]


def test_a_file_that_only_matters_to_the_plan_is_not_shared_out_on_a_guess():
    plan = "## Steps\n1. Sort\n2. Print overdue letters\n## Relevant files\n- `src/mail.py`: overdue letters"
    assert [task.paths for task in read_plan(plan, lambda _: False).tasks] == [[], []]


def test_the_end_of_a_path_takes_its_folders_too():
    plan = "- [ ] Edit desk/a.py and src/b.py\n## Notes\n- server/desk/a.py, web/src/b.py"
    assert read_plan(plan, lambda _: False).tasks[0].paths == ["server/desk/a.py", "src/b.py"]


def test_a_checklist_gives_its_paths_to_the_headings_that_repeat_it():
    plan = "- [ ] T1 Lend in src/a.py\n- [ ] T2 Return\n## T1: Lend\nHow.\n## T2: Return\nHow."
    assert [task.paths for task in read_plan(plan, lambda _: False).tasks] == [["src/a.py"], []]


def test_paths_are_bounded():
    assert len(paths("".join(f"\n  - src/{number}.py" for number in range(1200)))) == 1000
