import re
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from board.state.claims import Claim, colliding, covered, in_force, overlap

NAMES = ["".join(letters) for length in (1, 2, 3) for letters in product("ab", repeat=length)]
FILES = ["/".join(parts) for depth in (1, 2, 3) for parts in product(NAMES, repeat=depth)]
_names = st.lists(st.sampled_from(["a", "b", "a", "b", "*", "?", "{a,b}", "{a,b/a}"]), min_size=1, max_size=3).map(
    "".join
)
_parts = st.lists(_names.filter(lambda name: "**" not in name) | st.just("**"), min_size=1, max_size=3)
# With more braces than this, a pattern is taken to hold its whole folder.
_paths = _parts.map("/".join).filter(lambda path: path.count("{") <= 6)
patterns = st.tuples(_paths, st.sampled_from(["", "", "/"])).map("".join)
_REGEX = {"**/": "(?:[^/]+/)*", "**": ".+", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}


def is_literal(pattern):
    return not re.search(r"[*?{]", pattern)


@cache
def matching(pattern, as_folder_too=False):
    """The files that a pattern stands for, by trying them all."""
    regex = re.sub(r"\*\*/?|.", lambda sign: _REGEX.get(sign[0], sign[0]), pattern)
    regex += ".+" if pattern.endswith("/") else "(?:/.+)?" * as_folder_too
    return frozenset(filter(re.compile(regex).fullmatch, FILES))


@settings(max_examples=400)
@given(patterns, patterns)
def test_no_overlap_is_missed(first, second):
    literals = is_literal(first) and is_literal(second)
    found = overlap([first], [second])
    assert found or not matching(first, literals) & matching(second, literals)
    assert found == overlap([second], [first])
    assert found == bool(colliding([claim("Ana", first)], [second]))


@settings(max_examples=200)
@given(patterns, st.sampled_from(FILES))
def test_a_glob_collides_with_just_the_files_that_it_matches(pattern, file):
    assert is_literal(pattern) or overlap([pattern], [file]) == (file in matching(pattern))


@settings(max_examples=200)
@given(patterns, patterns)
def test_a_release_frees_only_what_lies_wholly_within_it(held, released):
    assert covered([held], [held]) == [held]
    is_same = held.rstrip("/") == released.rstrip("/") and is_literal(held)
    assert is_same or not covered([held], [released]) or matching(held) <= matching(released, is_literal(released))


@given(*[st.integers(1, 9)] * 4)
def test_ranges_collide_if_they_share_a_line(a, b, c, d):
    shared = set(range(a, a + b)) & set(range(c, c + d))
    assert overlap([f"a.py:{a}-{a + b - 1}"], [f"a.py:{c}-{c + d - 1}"]) == bool(shared)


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
    assert (overlap(["src/é.py"], [other], fold_case=True), overlap(["src/é.py"], [other])) == (True, False)


def claim(holder, *paths, depth=1, expires=None):
    return Claim(f"{holder}{depth}", holder, paths, "", expires, 0, 0, depth, True, 0)


def test_the_first_live_claim_in_board_order_holds_a_path():
    lapsed, first = claim("Cy", "docs/", expires=50), claim("Ana", "src/", depth=2)
    second, again = claim("Ben", "src/a.py", "docs/x.md", depth=3), claim("ana", "src/a.py", depth=4)
    held, overlaps = in_force([again, second, first, lapsed], now=50)
    assert [(each.holder, *each.paths) for each in held] == [("Ana", "src/"), ("Ben", "docs/x.md"), ("ana", "src/a.py")]
    assert overlaps == [(second, "src/a.py", first)]


@given(st.lists(st.tuples(st.sampled_from(["Ana", "Ben", "Cy"]), patterns), max_size=8))
def test_no_two_agents_ever_hold_overlapping_paths(wishes):
    held, lost = in_force([claim(name, path, depth=at) for at, (name, path) in enumerate(wishes)], now=0)
    assert not any(one.holder != two.holder and overlap(one.paths, two.paths) for one in held for two in held)
    assert len(held) + len(lost) == len(wishes)
