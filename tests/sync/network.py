"""A real bare remote, and real clones of it."""

from contextlib import contextmanager
from pathlib import Path

from tests.support import Project

AUTOMATIC = 'remote = "origin"\nfetch_every = 0\npush_every = 0\nrate_limit = 0\nremote_timeout = 60\n'


class Network:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.remote = Project(self.folder / "remote.git")
        self.remote.git("init", "-q", "--bare")

    def clone(self, name, settings=AUTOMATIC, url=None):
        clone = Project(self.folder / name)
        clone.git("clone", "-q", url or str(self.remote.root), ".")
        clone.settings(settings)
        return clone

    @contextmanager
    def outage(self):
        away = self.remote.root.rename(self.folder / "away.git")
        try:
            yield
        finally:
            away.rename(self.remote.root)

    def shared(self):
        return self.remote.git("show", "agent-board:board.md") + "\n"

    def tamper(self, change):
        """Commit `change(clone)` on the board's branch, as a person with push access might."""
        clone = self.clone(f"tamperer-{len(list(self.folder.iterdir()))}")
        (clone.root / ".agent/board.toml").unlink()
        clone.git("checkout", "-q", "agent-board")
        change(clone)
        clone.commit()
        clone.git("push", "-q", "--force", "origin", "HEAD:agent-board")

    def converge(self, *clones):
        for clone in (*clones, *clones[:-1]):
            clone.board().sync()
        for clone in clones:
            assert clone.text.removeprefix("\ufeff").replace("\r\n", "\n") == self.shared()
            assert archives(clone) == archives(clones[0])
            assert [finding for finding in clone.board().lint().findings if finding.severity == "error"] == []


def archives(clone):
    return {path.name: path.read_bytes() for path in clone.root.glob(".agent/archive/*")}


def bodies(clone, **options):
    return sorted(post.body for post in clone.board().read(limit=0, **options).posts if post.author != "board")
