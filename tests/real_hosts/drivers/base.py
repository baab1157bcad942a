"""What the harness needs to know about a host."""

import json
from abc import ABC, abstractmethod
from typing import ClassVar

from tests.real_hosts.steps import Edit, Fail, Mcp, Read, Say, Shell, Tool, Write

DUMMY_KEY = "dummy-key-for-the-stand-in-model"


class Driver(ABC):
    # Also the name of its program.
    name: str
    # The module in `wires/` that it speaks.
    wire: object
    # Words of its requests for a title or a summary, where these come with tools.
    side_signs: tuple[str, ...] = ()
    # The last step of every subagent.
    end_of_subagent = Say()
    # Whether a dialog in its terminal must be answered before it runs a project's hooks.
    asks_to_trust_hooks = False

    # Patterns for its terminal's screen: when it has started, and while it works.
    ready_sign: str
    busy_sign: str
    # Text of questions that it asks as it starts, and the keys that say yes.
    dialogs: ClassVar[dict[str, list[str]]] = {}
    clear_command = "/clear"
    compact_command = "/compact"
    exit_command = "/exit"

    def __init__(self, home, model_url):
        self.home = home
        self.model_url = model_url

    @abstractmethod
    def configure(self):
        """Write the settings of a user who has been through the first start. It runs once, before any test code."""

    @abstractmethod
    def trust(self, folder):
        """Leave what the host's trust dialog leaves."""

    def tidy(self):  # noqa: B027
        """Clear away what an earlier session left in the way of the next."""

    @abstractmethod
    def environment(self, options):
        """The variables that point the host at the stand-in model."""

    @abstractmethod
    def headless(self, prompt, options):
        """The arguments for one turn with no terminal."""

    @abstractmethod
    def interactive(self, options):
        """The arguments for a session in a terminal."""

    def is_side_request(self, request):
        """Whether it asks for a title or a summary, and so must not use up a step."""
        return not request.tools or any(sign in prompt for sign in self.side_signs for prompt in request.prompts)

    def calls_for(self, step, folder):
        """The tool calls that carry out a step. The last one's result is the step's."""
        match step:
            case Read():
                return self.read(str(folder / step.path))
            case Edit():
                return self.edit(str(folder / step.path), step.old, step.new)
            case Write():
                return self.write(str(folder / step.path), step.text)
            case Shell():
                return self.shell(step.command)
            case Fail():
                return self.fail(str(folder / "no-such-file.txt"))
            case Mcp():
                return self.mcp(step.server, step.tool, step.arguments)
            case Tool():
                return [step]
        raise TypeError(f"{step!r} is not a step")

    @abstractmethod
    def read(self, path): ...

    @abstractmethod
    def edit(self, path, old, new): ...

    @abstractmethod
    def write(self, path, text): ...

    @abstractmethod
    def shell(self, command): ...

    @abstractmethod
    def mcp(self, server, tool, arguments): ...

    @abstractmethod
    def subagent(self, prompt): ...

    def siblings(self, prompts):
        """Calls that come in one reply run side by side."""
        return [[call for prompt in prompts for call in self.subagent(prompt)]]

    def fail(self, missing_path):
        return self.read(missing_path)

    def read_json(self, name):
        path = self.home / name
        if not path.exists():
            return {}
        # Copilot puts comments at the top of its file.
        return json.loads("\n".join(line for line in path.read_text().splitlines() if not line.startswith("//")))

    def write_json(self, name, value):
        self.write_text(name, json.dumps(value, indent=2) + "\n")

    def write_text(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
