"""What a caller can want of the remote. Every command loads this, and only one that talks to it the queue."""

from contextvars import ContextVar

# When the wait ends that the caller is in, by the monotonic clock.
WAIT_ENDS = ContextVar("wait_ends", default=float("inf"))

# Its posts.
FETCH = "fetch"
# To have the clone's own sent, once they have gathered.
SEND = "send"
# Both, with no gathering.
AT_ONCE = "now"
# To have a decision made that has one winner among all clones.
DECIDE = "decide"
