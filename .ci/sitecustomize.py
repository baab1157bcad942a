"""Lets Python start sooner under Wine, where `stat` is slow and the imports of a command call it for every module.

A folder's listing holds the same facts. Only imports use it, and only inside Python's own installation.
"""

import _frozen_importlib_external as importing
import os
import sys

_listings = {}


def _stat_from_listing(path):
    if not path.startswith(sys.prefix + os.sep):
        return os.stat(path)
    folder, _, name = path.rpartition(os.sep)
    if folder not in _listings:
        _listings[folder] = {entry.name: entry for entry in os.scandir(folder)}
    if name not in _listings[folder]:
        raise FileNotFoundError(path)
    return _listings[folder][name].stat()


importing._path_stat = _stat_from_listing  # noqa: SLF001
