"""Tells the headers that only show how to write a post from those of real posts."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from board.importing.handkept.lines import Header
from board.importing.handkept.words import is_about_the_board

_INTRODUCES_EXAMPLE = r"(?i)^\W*(?:for example|example|e\.g\.|template|format)\b[^.]{0,20}:?\W*$|like this:$"
_MOST_EXAMPLES = 3


def without_examples(headers: list[Header], lines: list[str]) -> list[Header]:
    """Drop the headers under a line such as `Example:`, and the few under a heading that is about the board."""
    introduced = set(_introduced(headers, lines))
    counts = Counter(header.above[0].index_in_file for header in headers if header.above)
    real = (each for each in headers if each.line.index_in_file not in introduced and not _is_under_rules(each))
    first = next((header.line.index_in_file for header in real), len(lines))

    def is_example(header: Header) -> bool:
        index = header.line.index_in_file
        if index in introduced:
            return True
        if not _is_under_rules(header):
            return False
        parent = header.above[0].index_in_file
        if first < parent and not re.search("(?i)example|how to", header.above[0].text):
            # The talk has begun, and the heading is part of a post, as `## Instructions for Wren` is.
            return False
        is_cut_off = any(line.startswith("---") for line in lines[parent : min(index, parent + 100)])
        return not is_cut_off and counts[parent] <= min(_MOST_EXAMPLES, len(headers) / 2)

    return [header for header in headers if not is_example(header)]


def _is_under_rules(header: Header) -> bool:
    return bool(header.above) and header.above[0].level > 1 and is_about_the_board(header.above[0].text)


def _introduced(headers: list[Header], lines: list[str]) -> Iterator[int]:
    """The indexes of the headers that a line announces as examples: one, or a short run that other text ends."""
    for position, header in enumerate(headers):
        index = header.line.index_in_file
        before = next((line for line in reversed(lines[max(0, index - 3) : index]) if line.strip()), "")
        if len(before) >= 200 or not re.search(_INTRODUCES_EXAMPLE, before[-80:]):
            continue
        yield index
        run: list[int] = []
        for above, below in pairwise(each.line for each in headers[position : position + _MOST_EXAMPLES + 1]):
            if any(lines[above.end : below.index_in_file]):
                yield from run
                break
            run.append(below.index_in_file)
