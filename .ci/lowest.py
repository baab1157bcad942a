"""Prints each dependency, pinned to its lower bound. With `--check`, fails unless the oldest of everything runs."""

import platform
import sqlite3
import subprocess
import sys
import tomllib
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version


def lower_bounds():
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    for requirement in map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())):
        bounds = [each.version for each in requirement.specifier if each.operator == ">="]
        if len(bounds) != 1:
            sys.exit(f"{requirement} needs one lower bound, written with >=")
        yield requirement.name, bounds[0]


def check():
    git = subprocess.check_output(["git", "--version"], text=True).split()[2]
    rows = [
        ("Python", "3.11.0", platform.python_version()),
        ("SQLite", "3.34.0", sqlite3.sqlite_version),
        ("git", "2.29.2", git),
        *((name, bound, version(name)) for name, bound in lower_bounds()),
    ]
    for name, oldest, found in rows:
        if Version(found) != Version(oldest):
            sys.exit(f"{name} is {found}, not {oldest}")
    print(", ".join(f"{name} {found}" for name, _, found in rows))


if "--check" in sys.argv:
    check()
else:
    for name, bound in lower_bounds():
        print(f"{name}=={bound}")
