"""What the view calls the step of a need. It goes by the need's command, so that the key does what that would."""

import re

from board.actions.tasks.mending import GIVE_BACK, REDO, SKIP
from board.state.needs import Need

ANSWER = "answer"
RESOLVE = "resolve"
READ = "read"
ASK_AGAIN = "ask again"
DONE = "finish"
TAKE = "take it on"
LAND = "land"
MERGE = "merge"
GO_ON = "let it go on"
OPEN_TO_ALL = "offer to anyone"
FREE = "free"
_BY_COMMAND = {
    r"board (?:reply|send result) ": ANSWER,
    r"board send request ": ASK_AGAIN,
    r"board resolve ": RESOLVE,
    r"board read ": READ,
    r"board task redo ": REDO,
    r"board task drop ": GIVE_BACK,
    r"board task cancel \S+ --skip": SKIP,
    r"board task done ": DONE,
    r"board task take ": TAKE,
    r"board task land": LAND,
    r"board task edit \S+ --not-after ": GO_ON,
    r"board task edit \S+ --to anyone": OPEN_TO_ALL,
    r"git ": MERGE,
}


def step_of(need: Need) -> str:
    """The need's step in a word or three, or "" if it cannot be taken from here."""
    if need.deadlock:
        return RESOLVE if post_of(need) else ""
    return next((step for start, step in _BY_COMMAND.items() if re.match(start, need.command)), "")


def post_of(need: Need) -> str:
    """The id of the post that the step is taken on."""
    if need.deadlock:
        return next((each for each in need.deadlock.posts if f"board resolve {each}" in need.deadlock.way_out), "")
    return need.post_id
