"""A library post against a bare write. `run.py` runs this where board is installed; it prints a ratio and medians."""

import os
import sys
import time
from pathlib import Path
from statistics import median

from board import Board


def bare_write(path: Path, data: bytes) -> None:
    with open(f"{path}.tmp", "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(f"{path}.tmp", path)


def main(pairs: int) -> None:
    board = Board(agent="Web Dev 1")
    board.post("status", "Warming up.")
    ours, bare = [], []
    for number in range(pairs):
        start = time.perf_counter()
        board.post("status", f"Step {number} is done.")
        ours.append(time.perf_counter() - start)
        data, start = board.path.read_bytes(), time.perf_counter()
        bare_write(board.path.with_name("bare.md"), data)
        bare.append(time.perf_counter() - start)
    print(median(one / other for one, other in zip(ours, bare, strict=True)), median(ours), median(bare))


if __name__ == "__main__":
    main(int(sys.argv[1]))
