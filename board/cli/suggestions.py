"""Completing the commands that a notice or an error suggests, so that they reach the same board under the same name."""

import re

from board.wording import as_option

# The commands that cannot do without a name, and the others that use the board.
_SIGNED = (
    "join|claim|release|post|inbox|reply|leave|resolve|retract|wait|heartbeat|send|redact|takeover"
    "|task (?:add|edit|next|take|done|land|fail|drop|cancel|redo)"
)
_UNSIGNED = "task list|status|read|check|watch|report|doctor|adopt|init|lint|archive|sync|export|import|dead-letters"
# A quoted word, or else one that ends where the sentence goes on.
_WORD = r"""(?:'[^'\n]*'|"'"|[^\s'"`|&().,;]|[.,](?=[^\s`).])|\.\.\.)+"""
_SUGGESTION = re.compile(
    rf"(?:(?<=: )|(?<=`)|(?<=\| )|(?<=&& )|(?<=\())board (?:(?P<signed>{_SIGNED})|{_UNSIGNED})(?![\w-])"
    rf"(?: {_WORD})*"
)


def completed(message: str, name: str | None, board_option: str) -> str:
    """The message, with `--as` and `--board` added to each command that needs them and lacks them."""

    def complete(found: re.Match[str]) -> str:
        command = found[0]
        if "--help" in command:
            return command
        if found["signed"] and " --as " not in command:
            command += as_option(name)
        return command if " --board " in found[0] else command + board_option

    return _SUGGESTION.sub(complete, message)
