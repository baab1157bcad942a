"""Refusing a lease where two machines' clocks would give it two holders.

Of two clocks, nobody can tell which is wrong. So each refusal ends by itself, one lease after its last evidence.
"""

from collections.abc import Iterable

from board.actions.context import Context
from board.document.names import name_key
from board.document.times import write_duration
from board.errors import Refused
from board.store.store import View

_SET_IT = "Ask a person to set the wrong clock. To see this one: date -u"


def check_not_behind(context: Context, view: View, ttl: float) -> None:
    """Refuse a lease of which half would be over, by another machine's clock, as it begins."""
    if lag := lag_behind(context, view, until=context.now() + ttl / 2):
        raise Refused("wrong-clock", f"Not granted: other clones would see this lease run out early. {lag}")


def lag_behind(context: Context, view: View, until: float) -> str | None:
    """Words for how this clock is behind, if another machine's has already passed `until`.

    None also if a third machine agrees with this one, or if the one that is ahead has been silent for a lease.
    """
    if not context.settings.remote:
        return None
    clocks, now, lease = view.exchanges.clocks(), context.now(), context.settings.lease
    if clocks.ahead_time <= until or now - clocks.ahead_noted >= lease or abs(now - clocks.seconded) < lease:
        return None
    gap = _roughly(clocks.ahead_time - now)
    return f"This machine's clock is at least {gap} behind that of {clocks.ahead_name}. {_SET_IT}"


def check_really_lapsed(context: Context, view: View, leases: Iterable[tuple[str, float]]) -> None:
    """Refuse to replace leases that may have run out only by this clock. Each is given by its holder and length."""
    if not context.settings.remote:
        return
    behind, now = view.exchanges.clocks().behind, context.now()
    for holder, length in leases:
        heard = behind.get(name_key(holder))
        if heard is not None and heard <= now < heard + length:
            what = f"Not granted: the lease of {holder} may last for another {_roughly(heard + length - now)}."
            raise Refused("wrong-clock", f"{what} This machine's clock is ahead of theirs. {_SET_IT}")


def _roughly(seconds: float) -> str:
    return write_duration(round(seconds / 60) * 60 or round(seconds))
