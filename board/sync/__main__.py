"""Runs one job in a process of its own. `start_in_background` passes the board's path and the job's name."""

import sys
from contextlib import suppress

from board.errors import BoardError, retrying
from board.store.place import Place
from board.store.store import Store
from board.sync.background import PACK
from board.sync.backlog import pack_backlog
from board.sync.syncer import Syncer

with suppress(BoardError):
    store = Store(Place(sys.argv[1]))
    if sys.argv[2:] == [PACK]:
        pack_backlog(store)
    elif store.settings.remote:
        retrying(Syncer(store, store.settings.remote).send)
