"""The board at one moment, as commands read it."""

from board.storage.boardfile.posts import Posts
from board.storage.boardfile.snapshot import Snapshot
from board.storage.sidecar.records import Records


class View(Records):
    """The state and the posts, beside the sidecar's records. It is valid only within its transaction."""

    def __init__(self, records: Records, snapshot: Snapshot) -> None:
        super().__init__(records)
        self.snapshot = snapshot
        self.state = snapshot.state

    @property
    def posts(self) -> Posts:
        return Posts(self, self.snapshot)
