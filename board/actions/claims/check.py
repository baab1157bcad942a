"""`board check`."""

from board.actions.arguments import Names, Paths, claimable
from board.actions.claims.obstacles import not_lent, obstacles, obstacles_to_commit
from board.core.checkout import worktree_at
from board.core.commits import announce_commit
from board.core.context import Context
from board.core.identity import with_whole_family
from board.errors import InvalidInput
from board.state.claims import Claim


def check(context: Context, given: Paths, resources: Names, staged: bool) -> list[Claim]:
    """What would make a claim of these paths fail, apart from the queue."""
    paths = claimable(context.place, given, resources)
    if not paths and not staged:
        raise InvalidInput("bad-usage", "Name what to check: board check src/cart.py, or --staged")
    if staged and not context.store.has_board():
        # A pre-commit hook also runs in clones where nobody uses the board.
        return []
    with context.store.read() as view:
        needed, _ = not_lent(context, view, paths)
        held = obstacles(context, view, needed)
    return held + _in_way_of_commit(context) if staged else held


def _in_way_of_commit(context: Context) -> list[Claim]:
    announce_commit(context.store)
    worktree = worktree_at(context.place.worktree, context.place.cwd)
    with context.store.sidecar.read() as records:
        family = with_whole_family(records, context.caller)
    return obstacles_to_commit(Context(context.store, family), worktree, sorted(worktree.staged()), is_staged=True)
