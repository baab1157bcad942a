"""A scripted agent for `board run --command`. It knows the code of each task, and gets one wrong at first."""

import os
import subprocess
import sys
import time
from pathlib import Path

FARES = "def fare(adults, children):\n    return 900 * adults + 450 * children\n"
SEATS = "def free_seats(sold):\n    return 120 - sold\n"
BOOKING = """from fares import fare
from seats import free_seats


def book(adults, children, sold):
    return fare(adults, children) if {needed} <= free_seats(sold) else None
"""
TICKET = """from booking import book


def ticket(adults, children, sold):
    return f"Ferry ticket: {book(adults, children, sold) / 100:.2f}"
"""


def board(*arguments: str) -> None:
    subprocess.run(["board", *arguments], check=True)


def write(name: str, code: str, summary: str) -> None:
    Path("examples/ferry", name).write_text(code)
    # What it prints last becomes the task's result.
    print(f"\n{summary}")


prompt, task = sys.stdin.read(), os.environ["BOARD_TASK"]
time.sleep(2)
match task.rpartition("/")[2]:
    case "1":
        board("post", "decision", "Prices are whole cents.")
        write("fares.py", FARES, "`fare(adults, children)` gives cents. Children pay half.")
    case "2":
        write("seats.py", SEATS, "`free_seats(sold)` counts down from 120.")
    case "3":
        needed = "adults + children" if "FAILED booking" in prompt else "adults"
        write("booking.py", BOOKING.format(needed=needed), "`book` gives the fare, or None if the ferry is full.")
    case "4":
        write("ticket.py", TICKET, "`ticket` gives one line, with the price.")
    case "5":
        board("task", "done", task, "Children need seats too, and get them.")
