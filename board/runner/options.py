"""What a run was asked to do."""

from collections.abc import Sequence
from typing import NamedTuple

from board.errors import InvalidInput
from board.hosts.registry import NAMES
from board.wording import alternatives, suggestion

MOST_AGENTS = 200


class Options(NamedTuple):
    """The arguments of `board run`. Times are in seconds, and a command that was not given is None."""

    plan: str | None
    job: str | None
    hosts: Sequence[str]
    command: str | None
    agents: int
    check: str | None
    no_check: bool
    prepare: str | None
    allow: Sequence[str]
    attempts: int
    task_timeout: float
    timeout: float
    max_tokens: int | None

    def refuse_if_unsound(self) -> None:
        for name in self.hosts:
            if name not in NAMES:
                advice = suggestion(name, NAMES) or f" Give {alternatives(NAMES)}, or any other agent by --command."
                raise InvalidInput("bad-usage", f'There is no host "{name}".{advice}')
        if self.check is not None and self.no_check:
            raise InvalidInput("bad-usage", "Give --check or --no-check, not both.")
        commands = [("--command", self.command), ("--check", self.check), *(("--allow", each) for each in self.allow)]
        for option, command in commands:
            if command is not None and not command.strip():
                raise InvalidInput("bad-usage", f"{option} is empty. Give it a shell command.")
