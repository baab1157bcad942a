"""A session that an editor drives, through the Agent Client Protocol."""

import itertools
import json
import subprocess

ARGUMENTS = {"gemini": ["--acp"], "opencode": ["acp"]}


class Editor:
    """It says yes to whatever the host asks, as a user at the editor might."""

    def __init__(self, host, command, environment, conversation):
        self._host = host
        self._conversation = conversation
        self._numbers = itertools.count(1)
        with (host.scratch / "editor-errors.txt").open("w") as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            self._process = subprocess.Popen(command, cwd=conversation.folder, env=environment, text=True, **pipes)
        host.cleanups.append(self._process.communicate)
        # The titles of the calls for which the host asked.
        self.asked = []
        self._request("initialize", protocolVersion=1, clientCapabilities={})
        self._session = self._request("session/new", cwd=str(conversation.folder), mcpServers=[])["sessionId"]

    def run(self, *steps):
        """Send a prompt, wait for the end of the turn, and give its transcript."""
        script = self._host.add_script(steps, self._conversation)
        self._request("session/prompt", sessionId=self._session, prompt=[{"type": "text", "text": script.prompt}])
        script.check()
        return script.transcript

    def _request(self, method, **params):
        number = next(self._numbers)
        self._send(id=number, method=method, params=params)
        for message in map(json.loads, self._process.stdout):
            if message.get("method") == "session/request_permission":
                self.asked.append(message["params"]["toolCall"]["title"])
                yes = next(option for option in message["params"]["options"] if option["kind"] == "allow_once")
                self._send(id=message["id"], result={"outcome": {"outcome": "selected", "optionId": yes["optionId"]}})
            elif "method" not in message and message["id"] == number:
                assert "error" not in message, message
                return message["result"]
        raise AssertionError(f"the host exited during {method}")

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)
