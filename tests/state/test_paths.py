import re
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from board.state.claims import Claim, colliding, covered, in_force, overlap
from board.state.paths import Target, target, tidy

# A world small enough to try every file in: names of up to three letters, up to three deep.
NAMES = ["".join(letters) for length in (1, 2, 3) for letters in product("ab", repeat=length)]
FILES = ["/".join(parts) for depth in (1, 2, 3) for parts in product(NAMES, repeat=depth)]
GLOB_AS_REGEX = {"**/": "(?:[^/]+/)*", "**": ".+", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}

pieces = st.sampled_from(["a", "b", "a", "b", "*", "?", "{a,b}", "{a,b/a}"])
names = st.lists(pieces, min_size=1, max_size=3).map("".join).filter(lambda name: "**" not in name)
segments = st.lists(names | st.just("**"), min_size=1, max_size=3)
# With more braces than this, a pattern is taken to hold its whole folder.
globs = segments.map("/".join).filter(lambda path: path.count("{") <= 6)
patterns = st.tuples(globs, st.sampled_from(["", "", "/"])).map("".join)
line_ranges = st.builds(lambda first, count: range(first, first + count), st.integers(1, 9), st.integers(1, 9))


def claim(holder, *paths, depth=1, expires=None):
    return Claim(
        id=f"{holder}{depth}",
        holder=holder,
        paths=paths,
        reason="",
        expires=expires,
        utc_offset=0,
        lease=0,
        depth=depth,
        sealed=True,
        position=0,
    )


def is_literal(pattern):
    return not re.search(r"[*?{]", pattern)


@cache
def matching(pattern, as_folder_too=False):
    """The files that a pattern stands for, by trying them all."""
    regex = re.sub(r"\*\*/?|.", lambda sign: GLOB_AS_REGEX.get(sign[0], sign[0]), pattern)
    if pattern.endswith("/"):
        regex += ".+"
    elif as_folder_too:
        regex += "(?:/.+)?"
    return frozenset(filter(re.compile(regex).fullmatch, FILES))


@settings(max_examples=400)
@given(patterns, patterns)
def test_no_overlap_is_missed(first, second):
    literals = is_literal(first) and is_literal(second)
    found = overlap([first], [second])
    if matching(first, as_folder_too=literals) & matching(second, as_folder_too=literals):
        assert found
    assert found == overlap([second], [first])
    assert found == bool(colliding([claim("Ana", first)], [second]))


@settings(max_examples=200)
@given(patterns, st.sampled_from(FILES))
def test_a_glob_collides_with_just_the_files_that_it_matches(pattern, file):
    if not is_literal(pattern):
        assert overlap([pattern], [file]) == (file in matching(pattern))


@settings(max_examples=200)
@given(patterns, patterns)
def test_a_release_frees_only_what_lies_wholly_within_it(held, released):
    assert covered([held], [held]) == [held]
    is_same = held.rstrip("/") == released.rstrip("/") and is_literal(held)
    if covered([held], [released]) and not is_same:
        assert matching(held) <= matching(released, as_folder_too=is_literal(released))


@given(line_ranges, line_ranges)
def test_ranges_collide_if_they_share_a_line(first, second):
    shared = set(first) & set(second)
    assert overlap([f"a.py:{min(first)}-{max(first)}"], [f"a.py:{min(second)}-{max(second)}"]) == bool(shared)


@pytest.mark.parametrize(
    ("first", "second", "collide"),
    [
        *(("src/a.py", other, True) for other in ("./src/a.py", "src//a.py", "src/x/../a.py", "src\\a.py", "src")),
        *(("src/a.py", other, True) for other in ("src/", "src/*.py", "**/a.py", "**.py", ".", "src/a.py:1-9")),
        *(("src/a.py", other, False) for other in ("src/a.pyi", "src2/", "*.py", "SRC/a.py", "resource:src")),
        ("src/a*", "src/*b", True),
        ("src/a*.py", "src/*b.js", False),
        ("src/{a,b}.py", "src/b.py", True),
        ("src/{a,{b,c}}.py", "src/c.py", True),
        ("src/{a.py,../b.py}", "b.py", True),
        ("src/" + "{a,b}" * 7, "src/abababa", True),
        ("src/{a}.py", "src/a.py", False),
        ("app/[id]/page.tsx", "app/[id]/*.tsx", True),
        ("app/[id]/page.tsx", "app/i/page.tsx", False),
        ("src/*.py:1-5", "src/a.py:5", True),
        ("src/*.py:1-5", "src/a.py:6-9", False),
        ("caf\u00e9.py", "cafe\u0301.py", True),
        ("caf?.py", "cafe\u0301.py", True),
        ("resource:gpu", "resource:GPU", True),
        ("resource:gpu", "resource:gpu2", False),
        ("resource:port:80", "resource:port:81", False),
        ("resource:gpu", "**", False),
        ("resource:gpu", "./resource:gpu", False),
    ],
)
def test_which_paths_collide(first, second, collide):
    assert overlap([first], [second]) == overlap([second], [first]) == collide
    assert bool(colliding([claim("Ana", first)], [second])) == collide


@pytest.mark.parametrize("other", ["SRC/É.py", "Src/", "src/*.PY", "src/E\u0301.py"])
def test_case_is_folded_only_when_asked(other):
    assert overlap(["src/é.py"], [other], fold_case=True)
    assert not overlap(["src/é.py"], [other])


def test_the_first_live_claim_in_board_order_holds_a_path():
    lapsed = claim("Cy", "docs/", expires=50)
    first = claim("Ana", "src/", depth=2)
    second = claim("Ben", "src/a.py", "docs/x.md", depth=3)
    again = claim("ana", "src/a.py", depth=4)
    held, overlaps = in_force([again, second, first, lapsed], now=50)
    assert [(each.holder, *each.paths) for each in held] == [("Ana", "src/"), ("Ben", "docs/x.md"), ("ana", "src/a.py")]
    assert overlaps == [(second, "src/a.py", first)]


@given(st.lists(st.tuples(st.sampled_from(["Ana", "Ben", "Cy"]), patterns), max_size=8))
def test_no_two_agents_ever_hold_overlapping_paths(wishes):
    claims = [claim(name, path, depth=depth) for depth, (name, path) in enumerate(wishes)]
    held, lost = in_force(claims, now=0)
    for one, other in product(held, repeat=2):
        if one.holder != other.holder:
            assert not overlap(one.paths, other.paths)
    assert len(held) + len(lost) == len(wishes)


# Enough paths on both sides that they are indexed, and some with more braces than are filed apart.
wide = st.tuples(patterns, st.sampled_from(["{a,b}{a,b,}{a,b/b}", "/{a,b,ab}{,a,?}"])).map("".join)
many_paths = st.lists(patterns | wide | st.sampled_from([*FILES[:99], "resource:a", "a:1-2"]), min_size=4, max_size=9)


@settings(max_examples=150)
@given(many_paths, many_paths)
def test_the_index_finds_what_comparing_every_pair_finds(held, wanted):
    expected = [path for path in held if any(target(path).overlaps(target(other)) for other in wanted)]
    assert [path for found in colliding([claim("Ana", *held)], wanted) for path in found.paths] == expected


@pytest.fixture
def comparisons(monkeypatch):
    made, real = [], Target.overlaps
    monkeypatch.setattr(Target, "overlaps", lambda one, other: made.append(1) or real(one, other))
    return made


@pytest.mark.parametrize(
    "shape", ["src/@_*.py", "src/*_@.py", "**/@/*.py", "*/@/**", "src/@_??.{js,ts}", "src/@/", "@/{a,b,c}{d,e,f}*"]
)
def test_globs_that_cannot_overlap_are_not_compared_pair_by_pair(shape, comparisons):
    ours, theirs = ([shape.replace("@", f"{letter}{number:03}") for number in range(200)] for letter in "ab")
    assert colliding([claim("Ana", *ours)], theirs) == []
    assert in_force([claim("Ana", *ours), claim("Ben", *theirs, depth=2)], now=0)[1] == []
    assert len(comparisons) < 400


@pytest.mark.parametrize("shape", ["**/f@.py", "**/d@/**", "**/*x@y*"])
def test_a_glob_is_not_compared_with_every_claimed_file(shape, comparisons):
    files = [claim(f"agent-{number % 7}", f"src/part{number % 9}/file{number}.py") for number in range(500)]
    wild = claim("Ana", *(shape.replace("@", str(number)) for number in range(50)))
    assert in_force([*files, wild], now=0)[1] == [] and len(comparisons) < 500


def test_a_handwritten_pattern_that_is_too_complex_holds_its_folder():
    glob = "src/*" + "?" * 100 + "{a,b}" * 6 + "x"
    assert overlap([glob], ["src/a.py"]) and not overlap([glob], ["docs/" + "?" * 200 + "{a,b}" * 6 + "y"])
    endless = "src/" + "a" * 60_000
    assert overlap([endless], ["src/*.py"]) and not overlap([endless], ["docs/*"])
    assert covered([endless], ["src/*.py"]) == []


def test_a_path_does_not_end_at_a_nul():
    assert tidy("./src\\x/../\0.py") == "src/\0.py"
