"""GitHub Copilot CLI."""

from pathlib import Path

from tests.real_hosts import installed
from tests.real_hosts.drivers import patch
from tests.real_hosts.drivers.base import DUMMY_KEY, Driver
from tests.real_hosts.steps import Tool
from tests.real_hosts.wires import chat, responses

CONFIG = ".copilot/config.json"


class Copilot(Driver):
    name = "copilot"
    wire = chat
    side_signs = ("Please create a detailed summary of the conversation",)
    ready_sign = r"/ commands"
    busy_sign = r"(?i)esc (to )?(cancel|interrupt)|Loading"

    def configure(self):
        # It would unpack 200 MB of itself into every home. `install` has had it do so once.
        unpacked = self.home / ".cache/copilot/pkg"
        unpacked.parent.mkdir(parents=True)
        unpacked.symlink_to(installed.FIRST_HOME / ".cache/copilot/pkg")

    def trust(self, folder):
        state = self.read_json(CONFIG)
        state.setdefault("trustedFolders", []).append(str(folder))
        self.write_json(CONFIG, state)

    def distrust(self):
        self.write_json(CONFIG, self.read_json(CONFIG) | {"trustedFolders": []})

    def environment(self, options):
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model_url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_OFFLINE": "true",
        }

    def headless(self, prompt, options):
        return ["--prompt", prompt, *self.interactive(options)]

    def interactive(self, options):
        resume = ["--continue"] if options.resume else []
        return ["--allow-all" if options.allow_all else "--allow-tool=write", *resume]

    def read(self, path):
        return [Tool("view", {"path": path})]

    def edit(self, path, old, new):
        return [Tool("edit", {"path": path, "old_str": old, "new_str": new})]

    def write(self, path, text):
        # It cannot create a file that exists.
        if Path(path).exists():
            return self.edit(path, Path(path).read_text(), text)
        return self.create(path, text)

    def create(self, path, text):
        return [Tool("create", {"path": path, "file_text": text})]

    def shell(self, command):
        return [Tool("bash", {"command": command, "description": "A command"})]

    def mcp(self, server, tool, arguments):
        # After /clear it starts its servers anew, and a turn does not wait for them.
        return [Tool(f"{server}-{tool}", arguments, again_if=f"Tool '{server}-{tool}' does not exist")]

    def subagent(self, prompt):
        task = {"name": "task", "description": "A task", "prompt": prompt, "agent_type": "general-purpose"}
        return [Tool("task", {**task, "mode": "sync"})]


class CopilotWithGpt(Copilot):
    """With a GPT model it speaks another format, and edits through patches."""

    wire = responses

    def environment(self, options):
        return {**super().environment(options), "COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}

    def edit(self, path, old, new):
        return [Tool("apply_patch", patch.updating(path, old, new))]

    def create(self, path, text):
        return [Tool("apply_patch", patch.adding(path, text))]
