"""One user's copy of a host: a scratch home, a network of its own, and the stand-in model in it."""

import os
import shlex
import subprocess
from dataclasses import dataclass, field

from tests.real_hosts import editor, installed
from tests.real_hosts.model import Model
from tests.real_hosts.network import Network
from tests.real_hosts.script import Conversation, Script
from tests.real_hosts.steps import Say
from tests.real_hosts.terminal import Terminal
from tests.support import SCRIPTS

SECONDS_FOR_A_RUN = 90


@dataclass
class Options:
    """How a session is started. `Host.run`, `start` and `terminal` take these as keywords."""

    # Where it starts, from the project's root.
    folder: str = "."
    # Go on with the last session in that folder.
    resume: bool = False
    # Without this, edits are accepted, and commands and MCP tools need the settings to allow them.
    allow_all: bool = False
    board_on_path: bool = True
    # Let terminals share a background server, as those of Codex do unless told not to.
    daemon: bool = False
    env: dict = field(default_factory=dict)
    # More arguments for the host's program.
    arguments: tuple = ()


class Host:
    def __init__(self, driver_class, project, scratch):
        self.name = driver_class.name
        self.project = project
        self.scratch = scratch
        self.home = scratch / "home"
        for folder in (self.home, scratch / "tmp", scratch / "bin"):
            folder.mkdir()
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        # Links, so that the rest of the tests' virtual environment stays off the PATH.
        for program in ("board", "board-hook"):
            (scratch / "bin" / program).symlink_to(SCRIPTS / program)

        self.network = Network()
        self.model = Model(self.network.listener, scratch / "requests.jsonl")
        self.driver = self.model.driver = driver_class(self.home, self.model.url)
        self.driver.configure()
        self.driver.trust(project.root)
        self._conversation = None
        self.cleanups = []

    def run(self, *steps, **options):
        """Run one headless session to its exit, and give its transcript."""
        return self.start(*steps, **options).finish()

    def start(self, *steps, **options):
        """Start a headless session, and leave it running until `finish`."""
        options = Options(**options)
        self.driver.tidy()
        script = self.add_script(steps, self._conversation_for(options))
        output = self.scratch / f"output-{len(self.model.scripts)}.txt"
        with output.open("w") as file:
            process = subprocess.Popen(
                self._command(self.driver.headless(script.prompt, options), options),
                cwd=self.project.root / options.folder,
                env=self.environment(options),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )
        return Running(process, script, output)

    def terminal(self, **options):
        """Start an interactive session, and wait until it takes a prompt."""
        options = Options(**options)
        self.driver.tidy()
        command = [installed.HOSTS / self.name, *options.arguments, *self.driver.interactive(options)]
        folder = self.project.root / options.folder
        return Terminal(self, command, folder, self.environment(options), self._conversation_for(options))

    def editor(self):
        """Start a session as an editor does."""
        options = Options()
        command = self._command(editor.ARGUMENTS[self.name], options)
        return editor.Editor(self, command, self.environment(options), self._conversation_for(options))

    def board(self, *arguments, **options):
        """Run `board` as this user, with this home, as `board setup` needs."""
        return self.project.run(*arguments, env={"HOME": str(self.home)}, **options)

    def set_up_for_launches(self):
        """Do what a person does before `board run`: set the host up, commit that, and trust the hooks."""
        self.board("setup", self.name)
        self.project.commit()
        if self.driver.asks_to_trust_hooks:
            self.terminal(daemon=True)
            self.network.end_programs()

    def put_on_path(self, folder):
        """Put into the folder a program of the host's name, which runs it in its own network and home.

        It passes its caller's variables on, so start it with a bare environment. Gives the folder.
        """
        variables = [f"{name}={value}" for name, value in self.environment(Options()).items() if name != "PWD"]
        command = self.network.inside(["env", *variables, installed.HOSTS / self.name])
        folder.mkdir(exist_ok=True)
        (folder / self.name).write_text(f'#!/bin/sh\nPATH=/usr/bin:/bin exec {shlex.join(command)} "$@"\n')
        (folder / self.name).chmod(0o755)
        return folder

    def expect(self, *steps, folder, cue=None, after=None):
        """Add a script for a session that something else starts in this folder, and give it.

        It is played when its `prompt` comes last in a request. That is `cue`, if one is given.
        If it goes on with the session of the script `after`, what that was sent is no news.
        """
        script = self.add_script(steps, after.conversation if after else Conversation(folder))
        script.prompt = cue or script.prompt
        return script

    def add_script(self, steps, conversation):
        script = Script(steps, self.driver, conversation, ending=Say())
        self.model.scripts.append(script)
        return script

    def environment(self, options):
        """All of it: nothing is inherited."""
        board = [self.scratch / "bin"] if options.board_on_path else []
        return {
            "HOME": str(self.home),
            "TMPDIR": str(self.scratch / "tmp"),
            "PATH": os.pathsep.join(map(str, [*board, installed.TOOLS, "/usr/bin", "/bin"])),
            "PWD": str(self.project.root / options.folder),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **self.driver.environment(options),
            **options.env,
        }

    def close(self):
        self.model.shutdown()
        self.network.close()
        for cleanup in self.cleanups:
            cleanup()

    def _command(self, arguments, options):
        return self.network.inside([installed.HOSTS / self.name, *options.arguments, *arguments])

    def _conversation_for(self, options):
        if not options.resume:
            self._conversation = Conversation(self.project.root / options.folder)
        return self._conversation


class Running:
    def __init__(self, process, script, output):
        self.process = process
        self._script = script
        self._output = output

    def finish(self):
        """Wait for the host's exit, and give the transcript."""
        try:
            self.process.wait(SECONDS_FOR_A_RUN)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        transcript = self._script.transcript
        transcript.output = self._output.read_text(errors="replace")
        self._script.check()
        assert self.process.returncode == 0, f"exit {self.process.returncode}\n{transcript.output}"
        return transcript
