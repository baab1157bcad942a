"""What `board setup` lets an agent run with no prompt: coordination, and no more."""

COMMANDS = (
    "join",
    "status",
    "claim",
    "release",
    "post",
    "inbox",
    "reply",
    "leave",
    "read",
    "resolve",
    "retract",
    "wait",
    "check",
    "heartbeat",
    "send",
    "task",
    "takeover",
)
# These read or write somewhere else, or let something out, so a command that has one still asks.
OPTIONS_THAT_ASK = ("--board", "--body-file", "--payload", "--form", "--plan", "--notify-pr", "--allow-secret")
