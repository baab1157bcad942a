"""Codex CLI, whose default model calls its tools from JavaScript."""

import json
import re
import shlex
from typing import ClassVar

import tomlkit

from tests.real_hosts.drivers import patch
from tests.real_hosts.drivers.base import DUMMY_KEY, Driver
from tests.real_hosts.steps import Tool
from tests.real_hosts.wires import responses

CONFIG = ".codex/config.toml"


class Codex(Driver):
    name = "codex"
    wire = responses
    side_signs = ("single-line task title", "CONTEXT CHECKPOINT COMPACTION")
    asks_to_trust_hooks = True
    # The model and the folder. The prompt is drawn earlier, before any dialog.
    ready_sign = r"GPT-.* · /"
    busy_sign = r"esc to interrupt"
    dialogs: ClassVar = {"Hooks need review": ["Down", "Enter"]}

    def configure(self):
        provider = {
            "name": "Stand-in",
            "base_url": f"{self.model_url}/v1",
            "wire_api": "responses",
            "env_key": "STAND_IN_KEY",
        }
        settings = {
            "model_provider": "stand-in",
            "check_for_update_on_startup": False,
            # With no network, sending the first takes five seconds at each exit, and fetching the second fails.
            "analytics": {"enabled": False},
            "features": {"plugins": False},
            "model_providers": {"stand-in": provider},
            # Scratch projects lie in /tmp, where the sandbox would otherwise allow any write.
            "sandbox_workspace_write": {"exclude_slash_tmp": True},
        }
        self.write_text(CONFIG, tomlkit.dumps(settings))

    def trust(self, folder):
        settings = tomlkit.parse((self.home / CONFIG).read_text())
        settings.setdefault("projects", {})[str(folder)] = {"trust_level": "trusted"}
        self.write_text(CONFIG, tomlkit.dumps(settings))

    def distrust(self):
        """Take back the trust in the hooks. The folder stays trusted."""
        settings = tomlkit.parse((self.home / CONFIG).read_text())
        del settings["hooks"]
        self.write_text(CONFIG, tomlkit.dumps(settings))

    def environment(self, options):
        return {"STAND_IN_KEY": DUMMY_KEY}

    def headless(self, prompt, options):
        resume = ["resume", "--last"] if options.resume else []
        return ["exec", *self._permissions(options), *resume, prompt]

    def interactive(self, options):
        resume = ["resume", "--last"] if options.resume else []
        daemon = [] if options.daemon else ["--no-daemon"]
        return [*resume, *daemon, *self._permissions(options)]

    def _permissions(self, options):
        # This stands for the user's yes to each hook in /hooks, which is kept as a hash of the hook.
        # With it, a terminal does not use the daemon, so there the dialog is answered instead.
        arguments = [] if options.daemon else ["--dangerously-bypass-hook-trust"]
        if options.allow_all:
            arguments += ["--dangerously-bypass-approvals-and-sandbox"]
        return arguments

    def read(self, path):
        return self.shell(f"cat {shlex.quote(path)}")

    def edit(self, path, old, new):
        return [Tool("exec", _call("apply_patch", patch.updating(path, old, new)))]

    def write(self, path, text):
        return [Tool("exec", _call("apply_patch", patch.adding(path, text)))]

    def shell(self, command):
        # A login shell would take its PATH from the machine's profile.
        arguments = {"cmd": command, "login": False, "yield_time_ms": 30_000}
        return [Tool("exec", f"text(({_call('exec_command', arguments)}).output);")]

    def mcp(self, server, tool, arguments):
        program = f"for (const block of ({_call(f'mcp__{server}__{tool}', arguments)}).content) text(block.text);"
        # The turn begins before the servers have started.
        return [Tool("exec", program, again_if="is not a function")]

    def subagent(self, prompt):
        return [_spawn(prompt), Tool("wait_agent", {"timeout_ms": 60_000}, namespace="collaboration")]

    def siblings(self, prompts):
        # `wait_agent` returns when the first of them ends. The parent is listed as running too, so it is left out.
        waits = [
            Tool("list_agents", {"path_prefix": _task_name(prompt)}, namespace="collaboration", again_if='"running"')
            for prompt in prompts
        ]
        return [*map(_spawn, prompts), *waits]


def _spawn(prompt):
    task = {"task_name": _task_name(prompt), "message": prompt, "fork_turns": "none"}
    return Tool("spawn_agent", task, namespace="collaboration")


def _task_name(prompt):
    return re.sub(r"\W+", "_", prompt.lower())


def _call(tool, argument):
    return f"await tools.{tool}({json.dumps(argument)})"
