"""An integration agent coordinates five workers, one of which has only git and files.

    python examples/integration.py [FOLDER]

Fares answers a typed task. Payments fails once and is retried. Search hands its request on to Booking.
Docs never runs `board`: it gets a FEEDBACK file on its branch, and commits its response there.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from team import Agent, git, play, scratch_project

FORM = """\
## Summary
Check the {part} against the new fares.
## What changed
Prices are in cents now.
## Actions
1. Run `git log --oneline -1`
## Expected results
One commit is listed.
## Response format
A verdict, test results, issues and questions.
## Timeline
Within 1 hour
## Dependencies
{needs}
## How to ask for help
Ask Integration, on the board or in INTEGRATION-QUESTIONS.md.
"""


def integration(me: Agent) -> None:
    def request(name: str, *options: str, stdin: str = "") -> str:
        return me.run("send", "request", *options, "--to", name, stdin=stdin)["post"]["id"]

    task = json.dumps({"goal": "Keep prices in cents", "files": ["api/fares.py"]})
    fares = request("Fares", "Convert the fares.", "--type", "task", "--payload", "-", stdin=task)
    for name in ("Payments", "Search"):
        request(name, "--form", "-", stdin=FORM.format(part=name.lower(), needs=fares))
    docs = request("Docs", "--form", "-", stdin=FORM.format(part="docs", needs="none"))

    branch = me.root / ".worktrees" / "docs"
    git(me.root, "worktree", "add", "-q", "-b", "docs", str(branch))
    me.run("export", docs, "--output", str(branch))
    docs_without_the_tool(branch)
    for file in ("STATUS-docs.md", "INTEGRATION-RESPONSE.md"):
        me.run("import", f"docs:{file}")

    while (status := me.run("status"))["questions"] or status["blockers"]:
        if (post := me.next("result", "error")).get("retryable"):
            me.run("send", "request", "The sandbox is back; try again.", "--re", post["id"])


def fares(me: Agent) -> None:
    request = me.next("request")
    result = json.dumps({"status": "success", "output": f"Done: {request['payload']['goal']}"})
    me.run(
        "send", "result", "Converted.", "--re", request["id"], "--type", "task-result", "--payload", "-", stdin=result
    )


def payments(me: Agent) -> None:
    request = me.next("request")
    me.run("wait", "--for", request["needs"][0])
    me.run("send", "error", "The sandbox timed out.", "--re", request["id"], "--code", "TIMEOUT", "--retryable")
    me.run("send", "result", "3 of 3 pass.", "--re", me.next("request")["id"], "--verdict", "ALL PASSING")


def search(me: Agent) -> None:
    request = me.next("request")
    me.run("claim", "web/search.ts")
    me.run(
        "send",
        "handoff",
        "You know this page better.",
        "--to",
        "Booking",
        "--re",
        request["id"],
        "--path",
        "web/search.ts",
    )


def booking(me: Agent) -> None:
    handoff = me.next("handoff")
    me.run("send", "result", "Results still show euros.", "--re", handoff["re"], "--verdict", "ISSUES FOUND")
    me.run("release")


def docs_without_the_tool(branch: Path) -> None:
    feedback = (branch / "FEEDBACK-docs.md").read_text(encoding="utf-8")
    form = re.findall(r"(?s)```markdown\n(# Integration response.*?)```", feedback)[0]
    answers = iter(["All tests passing ✅", git(branch, "log", "--oneline", "-1").strip(), "None.", "None."])
    (branch / "INTEGRATION-RESPONSE.md").write_text(
        re.sub(r"\{\{.*\}\}", lambda _: next(answers), form), encoding="utf-8"
    )
    (branch / "STATUS-docs.md").write_text("Last updated: November 6th, 2025\nProgress: 100%\n", encoding="utf-8")
    git(branch, "add", "-A")
    git(branch, "commit", "-q", "-m", "Respond to Integration")


if __name__ == "__main__":
    root = scratch_project(sys.argv[1:])
    play(root, {role.__name__.title(): role for role in (integration, fares, payments, search, booking)})
    subprocess.run(["board", "status", "--as", "Integration"], cwd=root, check=True)
