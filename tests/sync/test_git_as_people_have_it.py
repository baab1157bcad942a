"""Credentials, hooks and failures, as users' own git set-ups have them."""

import base64
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from board import Unavailable


@pytest.fixture
def behind_password(network):
    """A clone whose remote is git's own HTTP server, which wants the name and password `secret`."""
    network.remote.git("config", "http.receivepack", "true")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != f"Basic {base64.b64encode(b'secret:secret').decode()}":
                self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
                return
            path, _, query = self.path.partition("?")
            request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
            request["CONTENT_TYPE"] = self.headers["Content-Type"] or ""
            served = {"GIT_PROJECT_ROOT": str(network.folder), "GIT_HTTP_EXPORT_ALL": "1"}
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            answer = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | request | served)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        clone = network.clone("clone", settings="")
        clone.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/remote.git")
        clone.board("Ana").post("status", "Hello.")
        yield clone
        server.shutdown()


def program(project, name, text):
    path = project.write(name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("way", ["GIT_ASKPASS", "core.askPass"])
def test_credentials_come_from_the_users_own_program(network, behind_password, monkeypatch, way):
    supplier = program(behind_password, "askpass", "echo secret")
    monkeypatch.setenv(way, supplier) if way.isupper() else behind_password.git("config", way, supplier)
    assert behind_password.board().sync().sent == 1 and "Hello." in network.shared()


def test_without_credentials_no_dialog_opens_and_gits_cause_is_shown(behind_password, monkeypatch):
    monkeypatch.setenv("SSH_ASKPASS", program(behind_password, "dialog", "touch opened"))
    with pytest.raises(Unavailable, match="could not read Username"):
        behind_password.board().sync()
    assert not (behind_password.root / "opened").exists()


def test_a_repository_that_git_does_not_trust_is_said_to_be_so(network, monkeypatch):
    clone = network.clone("clone")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    if clone.git("rev-parse", "--git-dir", check=False):
        pytest.skip("this git trusts every repository")
    with pytest.raises(Unavailable, match=r"safe\.directory"):
        clone.board().sync()


def test_a_branch_in_the_way_is_no_race(network):
    clone = network.clone("clone", settings="remote_timeout = 2")
    clone.board("Ana").post("status", "Hello."), clone.commit()
    clone.git("push", "-q", "origin", "HEAD:refs/heads/agent-board/x")
    with pytest.raises(Unavailable, match="has a branch agent-board/x"):
        clone.board().sync()


def test_a_git_that_is_too_old_is_said_to_be_so(network, monkeypatch):
    clone = network.clone("clone")
    answers = "*--no-write-fetch-head*) echo 'error: unknown option' >&2; exit 129;; *version) echo git version 2.28.0"
    program(clone, "old/git", f'case "$*" in {answers};; *) exec {shutil.which("git")} "$@";; esac')
    monkeypatch.setenv("PATH", f"{clone.root / 'old'}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(Unavailable, match=r"2\.28 is too old\. Install 2\.29"):
        clone.board().sync()


def test_hooks_that_are_defined_in_gits_config_do_not_run(network):
    clone = network.clone("clone")
    clone.git("config", "hook.mine.event", "reference-transaction")
    clone.git("config", "hook.mine.command", "touch ran; true")
    clone.board("Ana").post("status", "Hello."), clone.board().sync()
    assert not (clone.root / "ran").exists()
    clone.commit()
    if not (clone.root / "ran").exists():
        pytest.skip("this git has no hooks in its config")
