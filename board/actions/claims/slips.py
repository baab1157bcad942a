"""Telling a claim on a new file from a slip of the hand."""

import os
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice

# How alike two names must be, and how many of a folder's entries are looked at.
_ALIKE = 0.85
_MOST_ENTRIES = 500


def may_be_slip(top: str, path: str) -> bool:
    """Whether a path that does not exist may have been meant as another, or not as a path.

    A file is plainly new if it has an extension, its folder exists, and nothing in or just under that is named like it.
    """
    folder, name = os.path.split(os.path.join(top, path))
    if "." in name:
        with suppress(OSError), os.scandir(folder) as entries:
            names = [entry.name for entry in islice(entries, _MOST_ENTRIES)]
            is_further_down = any(os.path.lexists(os.path.join(folder, each, name)) for each in names)
            return is_further_down or bool(get_close_matches(name, names, n=1, cutoff=_ALIKE))
    return True
