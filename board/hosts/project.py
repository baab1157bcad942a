"""What setup and doctor hand to a host's file, and get from it. For type checking only: the hook never loads this."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

# How grave it is, what it is about, the message and the fix.
Fault = tuple[Literal["note", "fault"], str, str, str]


class Project(Protocol):
    """A look at the user's files. Paths start at the worktree's root, or with `~/`."""

    @property
    def main_worktree(self) -> str | None:
        """Its path, if this is a linked worktree."""

    def full_path(self, path: str) -> str: ...

    def exists(self, path: str) -> bool: ...

    def is_link(self, path: str) -> bool: ...

    def text_of(self, path: str) -> str:
        """Empty if it cannot be read."""

    def json_of(self, path: str) -> dict[str, Any]:
        """Empty if it cannot be read. Comments are allowed."""


class Plan(Protocol):
    """The steps that a host can ask for. Each can be repeated, checked and undone."""

    def hooks_in_settings(self, path: str, for_user: bool) -> None:
        """The host's `hook_entry` for each of its moments, under `hooks` in a JSON file of the user's."""

    def own_json_file(self, path: str, content: dict[str, Any]) -> None:
        """A file of hooks that is all ours."""

    def own_script(self, path: str, template_name: str, values: Mapping[str, Any]) -> None:
        """A file that is all ours, from a template in which each `{{NAME}}` stands for a value as JSON."""

    def own_text(self, path: str, text: str) -> None:
        """A file that is all ours, in a language whose comments start with `#`."""

    def json_list_entries(self, path: str, keys: list[str], ours: list[str], beside: Sequence[str] = ()) -> None:
        """Entries of a list in a JSON file of the user's. Those `beside` them stay as long as the user has others."""

    def server_in_json(
        self, path: str, key: str = "mcpServers", entry: dict[str, Any] | None = None, schema: str | None = None
    ) -> None:
        """The MCP server, under that key. A file that has nothing else also gets the `schema`."""

    def server_setting_in_toml(self, path: str, name: str, value: str) -> None:
        """One more setting of the MCP server that `server_in_toml` adds."""

    def server_in_toml(self, path: str, passed_variables: list[str]) -> None:
        """The MCP server, under `mcp_servers`."""

    def skill(self, folder: str) -> None:
        """The skill, under `skills/` in this folder."""

    def instructions(self, path: str) -> None:
        """Our block in a markdown file that the host reads."""

    def markdown_line(self, path: str, what: str, line: str, pattern: str) -> None:
        """A line of ours, unless the file has one that matches the pattern."""
