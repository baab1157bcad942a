"""Three agents share one job with no human between them. Each is a process that runs `board` commands.

    python examples/three_agents.py [FOLDER]

API Dev holds the routes. Web Dev wants them, is refused, asks, waits and gets them handed over.
QA queues for the same file, checks the work, and the finished board goes to the archive.
"""

import subprocess
import sys
from pathlib import Path

from team import Agent, play, scratch_project

ROUTES = "api/routes.py"


def api_dev(me: Agent) -> None:
    me.run("join", "the fares endpoint")
    me.run("claim", ROUTES, "-m", "the fares endpoint")
    me.run("post", "decision", "Prices are kept in cents.")
    question = me.next("question")
    me.edit(ROUTES, "fares")
    me.run("reply", question["id"], "Yes. The fares are in; it is yours.")
    me.run("release", ROUTES, "--to", "Web Dev")
    me.run("leave", ROUTES)


def web_dev(me: Agent) -> None:
    me.next("decision")
    me.run("join", "the booking form")
    me.run("claim", ROUTES, "-m", "a booking route", expect=3)
    me.run("post", "question", f"May I have {ROUTES} after you?", "--to", "API Dev", "--wait")
    me.next("release")
    me.run("post", "status", "I have the routes now; queue behind me, @QA.")
    me.edit(ROUTES, "booking")
    me.run("post", "status", "The booking route is in.", "--done")
    me.run("leave", ROUTES)


def qa(me: Agent) -> None:
    me.next("status")
    me.run("join", "checking the routes")
    me.run("claim", "api/", "-m", "a last check", "--wait")
    me.edit(ROUTES, "checked")
    me.run("post", "status", "Both routes are there.", "--done")
    me.run("leave")


if __name__ == "__main__":
    root = scratch_project(sys.argv[1:])
    play(root, {"API Dev": api_dev, "Web Dev": web_dev, "QA": qa})
    for command in (["lint", "--complete"], ["archive"]):
        subprocess.run(["board", *command], cwd=root, check=True)
    print(f"{ROUTES} has:", Path(root, ROUTES).read_text().split())
