"""The example's check: each part that has been written so far must work."""

import sys
from importlib import import_module
from pathlib import Path

CASES = {
    "fares": (lambda part: part.fare(adults=2, children=1), 2250),
    "seats": (lambda part: part.free_seats(sold=118), 2),
    "booking": (lambda part: (part.book(2, 0, sold=118), part.book(2, 1, sold=118)), (1800, None)),
    "ticket": (lambda part: part.ticket(1, 1, sold=0), "Ferry ticket: 13.50"),
}

for name, (case, expected) in CASES.items():
    if Path(__file__).with_name(f"{name}.py").exists() and (got := case(import_module(name))) != expected:
        sys.exit(f"FAILED {name}: expected {expected!r}, got {got!r}")
