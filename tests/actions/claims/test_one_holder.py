"""Whatever agents do and however time passes, no path has two holders."""

import shutil
import tempfile
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from board import InvalidInput, Refused
from board.state.replay import Replay
from board.store.archives import parse
from tests.support import Clock, Project

# What each claim stands for, worked out here without the product's own matching.
COVERS = {
    "src/a.py": {"a-top", "a-end"},
    "src/a.py:1-9": {"a-top"},
    "src/a.py:10-20": {"a-end"},
    "src/b.py": {"b"},
    "src/": {"a-top", "a-end", "b", "readme"},
    "**/*.py": {"a-top", "a-end", "b", "c"},
    "src/*.md": {"readme"},
    "c.py": {"c"},
}
NAMES = st.sampled_from(["Ana", "Ben", "Cy"])
PATHS = st.lists(st.sampled_from(sorted(COVERS)), min_size=1, max_size=2, unique=True)


class Agents(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp()
        self.project, self.clock = Project(self.folder), Clock()
        self.project.settings("rate_limit = 0")
        self.boards = {name: self.project.board(name, self.clock) for name in ("Ana", "Ben", "Cy", None)}
        self.boards[None].init()

    def teardown(self):
        # Windows removes no sidecar that is still open.
        shutil.rmtree(self.folder, ignore_errors=True)

    def held(self):
        """Straight from the posts, before the rule that settles overlaps could hide one."""
        claims = Replay(parse("", self.project.file.read_bytes())).state.claims.values()
        live = [claim for claim in claims if claim.is_live(self.clock().timestamp())]
        return {(part, claim.holder) for claim in live for path in claim.paths for part in COVERS[path]}

    @rule(name=NAMES, paths=PATHS, ttl=st.sampled_from(["5m", "30m"]), take=st.sampled_from([None, None, "mine"]))
    def claim(self, name, paths, ttl, take):
        wanted = set().union(*(COVERS[path] for path in paths))
        is_free = not any(part in wanted and holder != name for part, holder in self.held())
        try:
            self.boards[name].claim(paths, ttl=ttl, take=take, force=bool(take))
        except Refused:
            assert not is_free and not take
        else:
            assert (is_free or take) and {(part, name) for part in wanted} <= self.held()

    @rule(name=NAMES, paths=st.just([]) | PATHS, heir=st.none() | NAMES)
    def release(self, name, paths, heir):
        with suppress(Refused, InvalidInput):
            self.boards[name].release(paths, to=heir)

    @rule(name=NAMES)
    def heartbeat(self, name):
        self.boards[name].heartbeat()

    @rule(minutes=st.sampled_from([3, 16, 31]))
    def time_passes(self, minutes):
        self.clock.advance(minutes=minutes)

    @rule()
    def archive(self):
        before = self.held()
        self.boards[None].archive(carry=True)
        assert self.held() == before

    @invariant()
    def one_holder(self):
        held = self.held()
        assert len(held) == len({part for part, _ in held})
        shown = self.boards[None].status().claims
        assert held == {(part, claim.holder) for claim in shown for path in claim.paths for part in COVERS[path]}


TestAgents = Agents.TestCase
TestAgents.settings = settings(max_examples=40, stateful_step_count=30)
