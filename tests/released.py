"""Release 0.1.0, taken from this repository's history, to run beside today's code."""

import io
import os
import sqlite3
import subprocess
import sys
import zipfile

import pytest

from tests.support import HAS_GIT, ROOT

COMMIT = "ea9e30d"


class Release:
    def __init__(self, folder):
        if not HAS_GIT:
            pytest.skip("needs git")
        if sqlite3.sqlite_version_info < (3, 35):
            pytest.skip("release 0.1.0 needs SQLite 3.35")
        command = ["git", "archive", "--format=zip", COMMIT, "board", "templates"]
        done = subprocess.run(command, cwd=ROOT, capture_output=True)
        if done.returncode:
            pytest.skip(f"needs the commit {COMMIT}; run: git fetch --unshallow")
        with zipfile.ZipFile(io.BytesIO(done.stdout)) as archive:
            archive.extractall(folder)
        self.folder = folder

    def python(self, project, *arguments, code=0, input=None, env=None):
        environment = os.environ | {"PYTHONPATH": str(self.folder)} | (env or {})
        command = [sys.executable, "-P", *arguments]
        done = subprocess.run(command, cwd=project.root, env=environment, input=input, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def run(self, project, *arguments, **options):
        """Its `board` command."""
        return self.python(project, "-m", "board", *arguments, **options)

    def hook(self, project, host, payload):
        return self.python(project, "-c", "from board.agents.hook import main; main()", host, input=payload).stdout
