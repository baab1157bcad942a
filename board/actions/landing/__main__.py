"""The lander's process. `start_lander` passes the board's path."""

import sys
from contextlib import suppress

from board.actions.context import Context
from board.actions.landing.lander import land_all
from board.errors import BoardError
from board.store.place import Place
from board.store.store import Store
from board.sync.syncer import syncer_for

with suppress(BoardError):
    store = Store(Place(sys.argv[1]))
    store.allows_secrets = "--allow-secret" in sys.argv[2:]
    land_all(Context(store, syncer=syncer_for(store)))
