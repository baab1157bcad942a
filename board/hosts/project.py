"""What setup and doctor hand to a host's file, and get from it. For type checking only: the hook never loads this."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

# A finding for `doctor`: how grave it is, what it is about, the message and the fix.
Fault = tuple[Literal["note", "fault"], str, str, str]


class Project(Protocol):
    """Read-only access to the user's files. Paths start at the worktree's root, or with `~/`."""

    @property
    def main_worktree(self) -> str | None:
        """The main worktree's path, if this is a linked worktree."""

    def full_path(self, path: str) -> str: ...

    def exists(self, path: str) -> bool: ...

    def is_link(self, path: str) -> bool: ...

    def text_of(self, path: str) -> str:
        """The file's text. Empty if it cannot be read."""

    def json_of(self, path: str) -> dict[str, Any]:
        """The file's JSON object, which may have comments. Empty if it cannot be read."""


class Plan(Protocol):
    """The steps that a host can ask for. Each can be repeated, checked and undone."""

    def hooks_in_settings(self, path: str, for_user: bool) -> None:
        """Add the host's `hook_entry` for each of its moments, under `hooks` in a JSON file of the user's."""

    def own_json_file(self, path: str, content: dict[str, Any]) -> None:
        """Write a file of hooks that is all ours."""

    def own_script(self, path: str, template_name: str, values: Mapping[str, Any]) -> None:
        """Write a file that is all ours, from a template in which each `{{NAME}}` stands for a value as JSON."""

    def own_text(self, path: str, text: str) -> None:
        """Write a file that is all ours, in a language whose comments start with `#`."""

    def json_list_entries(self, path: str, keys: list[str], ours: list[str], beside: Sequence[str] = ()) -> None:
        """Add `ours` and those `beside` them to a list in a JSON file of the user's.

        On removal, those `beside` them stay as long as the user has others.
        """

    def server_in_json(
        self, path: str, key: str = "mcpServers", entry: dict[str, Any] | None = None, schema: str | None = None
    ) -> None:
        """Add the MCP server to a JSON file, under `key`. A file that has nothing else also gets the `schema`."""

    def server_setting_in_toml(self, path: str, name: str, value: str) -> None:
        """Add one more setting to the MCP server that `server_in_toml` adds."""

    def server_in_toml(self, path: str, passed_variables: list[str]) -> None:
        """Add the MCP server to a TOML file, under `mcp_servers`."""

    def skill(self, folder: str) -> None:
        """Write the skill under `skills/` in this folder."""

    def instructions(self, path: str) -> None:
        """Add our block of instructions to a markdown file that the host reads."""

    def markdown_line(self, path: str, what: str, line: str, pattern: str) -> None:
        """Add a line to a markdown file, unless it has one that matches the pattern."""
