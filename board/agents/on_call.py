"""The hooks before an agent calls `board`: telling the call whose it is, and seeing that the host asks when it must."""

from board.agents.on_edit import Reply
from board.agents.shell_line import (
    hides_input,
    hides_need_for_consent,
    is_only_coordination,
    past_allow_rules,
    with_session,
    with_session_for_powershell,
)
from board.hosts.event import Event
from board.hosts.host import Host

# An argument of every MCP tool that is in no schema, since no model should give it.
SESSION_ARGUMENT = "board_session"
_WRITE_IT_PLAINLY = (
    "The shared board stopped this command. That call of board needs the user's consent, and the host asks for it only "
    "if it is written plainly. Run it alone, with the command or --allow-secret right after `board`, other options "
    "after that, text in single quotes, and no variable or redirection."
)


def add_session_to_call(host: Host, event: Event, session: str, reply: Reply) -> None:
    if event.board_tool is not None:
        reply(host.with_input(event, {**(event.tool_input or {}), SESSION_ARGUMENT: session}))
    elif event.command:
        command = (with_session if event.has_posix_shell else with_session_for_powershell)(event.command, session)
        if host.allows_by_prefix and hides_input(event.command):
            command = past_allow_rules(command, event.has_posix_shell)
        if command != event.command:
            reply(host.with_input(event, {**event.tool_input, "command": command}))


def keep_from_allow_rules(host: Host, event: Event, reply: Reply) -> None:
    """Keep our rules from allowing a call whose text does not show all that it gets."""
    if event.command and hides_input(event.command):
        command = past_allow_rules(event.command, event.has_posix_shell)
        reply(host.with_input(event, {**event.tool_input, "command": command}))


def refuse_hidden_need_for_consent(host: Host, event: Event, reply: Reply) -> bool:
    """Refuse a call that needs consent if the host's rule would miss it. Returns whether it did."""
    is_refused = hides_need_for_consent(event.command or "")
    if is_refused:
        reply(host.refuse(event, _WRITE_IT_PLAINLY))
    return is_refused


def permit_call(host: Host, event: Event, reply: Reply) -> None:
    """Allow our MCP tools and everyday commands. To anything else there is no reply, and the host asks the user."""
    is_everyday = event.has_posix_shell and is_only_coordination(event.command or "")
    if event.board_tool is not None or is_everyday or host.is_allowed_by_launch(event):
        reply(host.permit())
