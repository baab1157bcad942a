"""What `board setup git` installs: the pre-commit guard and the merge driver."""

import os
import re
from pathlib import Path

from board.git.run import Git, GitFailed
from board.setup.steps import Block, LeftAlone, Outcome, Step, Workspace, text_of

_DRIVER_KEY = "merge.board.driver"
# Without a fallback, git would report a conflict and leave our side in the file, with no sign of theirs.
_FALLBACK = " || git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
_MERGE = "board merge %O %A %B %L %P"
_DRIVER = _MERGE + _FALLBACK
_ATTRIBUTES = Block(".agent/temp/board.md merge=board\n.agent/archive/*.md merge=board")
_CHECK = """\
# Exit code 3 says that another agent holds a staged file. No other failure stops the commit.
if command -v board >/dev/null 2>&1; then board check --staged || [ $? -ne 3 ] || exit 1; fi"""
_GUARD = Block(_CHECK)
_MOVED = "pre-commit.before-board"
_WRAPPER = (
    f'#!/bin/sh\n{_GUARD.text}\nmoved="$(dirname "$0")/{_MOVED}"\nif [ -x "$moved" ]; then exec "$moved" "$@"; fi\n'
)
_SHELL = r"#!.*\b(sh|bash|dash|ksh|zsh)\b"
_WHAT = "the pre-commit guard"


def apply(workspace: Workspace, remove: bool) -> list[Outcome]:
    """Install or remove the pre-commit guard, the entries in `.gitattributes` and the merge driver."""
    attributes = _ATTRIBUTES.step(workspace.root / ".gitattributes", "the merge driver's files")
    path = _hook_path(workspace.root)
    try:
        workspace.check_links(path.parent)
        hook = _remove_hook(workspace, path) if remove else _install_hook(workspace, path)
    except LeftAlone as error:
        hook = Outcome(workspace.shown(path), _WHAT, "skipped", str(error))
    except OSError as error:
        hook = Outcome(workspace.shown(path), _WHAT, "skipped", f"{error.strerror}; check that path")
    return [hook, workspace.apply(attributes, remove), _set_driver(workspace, remove)]


def advice(root: Path) -> list[str]:
    """What is left for the user to do after `board setup git`."""
    said = ["Run `board setup git` in every other clone too: git does not copy hooks or the merge driver."]
    folder = Git(str(root)).optional("config", "--type=path", "--get", "core.hooksPath")
    if folder and not os.path.isabs(folder):
        hook = os.path.relpath(_hook_path(root), root)
        said.append(f"core.hooksPath is relative, so each worktree needs its own {hook}: commit it.")
    elif folder and Git(str(root)).optional("config", "--local", "--get", "core.hooksPath") is None:
        said.append(
            f"core.hooksPath is global, so the guard in {folder} runs in every repository, and --remove takes it from"
            " all of them. It does nothing in one that has no board."
        )
    return said


def why_git_fails(root: Path) -> str | None:
    """Git's error if it cannot work here, or else None.

    A container often has the checkout but no git, or one that does not trust the folder's owner.
    """
    try:
        _hook_path(root)
    except GitFailed as error:
        return error.message
    return None


def is_in_use(root: Path) -> bool:
    """Whether any part of this setup is there. A clone gets `.gitattributes`, but neither the hook nor the driver."""
    has_driver = Git(str(root)).optional("config", "--local", "--get", _DRIVER_KEY) is not None
    return has_driver or "merge=board" in text_of(root / ".gitattributes") or "board:begin" in text_of(_hook_path(root))


def _hook_path(root: Path) -> Path:
    """The path of the pre-commit hook. Git names its folder, since `core.hooksPath` may move it."""
    folder = Path(os.path.normpath(root / Git(str(root)).text("rev-parse", "--git-path", "hooks")))
    # husky makes that folder anew at each `npm install`, and runs the scripts in the one above.
    return (folder.parent if folder.parts[-2:] == (".husky", "_") else folder) / "pre-commit"


def _install_hook(workspace: Workspace, path: Path) -> Outcome:
    """Install the guard at the top of a shell script. Any other hook is moved aside, and run after the guard."""
    text, shown = text_of(path), workspace.shown(path)
    is_runnable = os.access(path, os.X_OK)
    is_shell_script = path.parent.name == ".husky" or (re.match(_SHELL, text) and is_runnable)
    takes_block = "board:begin" in text or (is_shell_script and not path.is_symlink())
    if os.path.lexists(path) and not takes_block:
        if os.path.lexists(path.with_name(_MOVED)):
            return Outcome(shown, _WHAT, "skipped", f"{_MOVED} is in the way; merge the two hooks or delete one")
        if workspace.is_dry:
            return Outcome(shown, _WHAT, "added")
        path.rename(path.with_name(_MOVED))
    is_chained = os.path.lexists(path.with_name(_MOVED))
    outcome = workspace.apply(Step(path, _WHAT, lambda old: _with_guard(old, is_chained), _GUARD.remove))
    if outcome.problem or os.access(path, os.X_OK):
        return outcome
    if not workspace.is_dry:
        path.chmod(path.stat().st_mode | 0o111)
    return outcome._replace(action="added")


def _with_guard(text: str, is_chained: bool) -> str:
    if _GUARD.span(text):
        return _GUARD.install(text)
    if not text and is_chained:
        return _WRAPPER
    # At the top, since a script may end with `exit` or `exec`.
    if text and not text.startswith("#!"):
        return f"{_GUARD.text}\n{text}"
    shebang, _, rest = (text or "#!/bin/sh\n").partition("\n")
    return f"{shebang}\n{_GUARD.text}\n{rest}"


def _remove_hook(workspace: Workspace, path: Path) -> Outcome:
    def unguarded(text: str) -> str:
        rest = _GUARD.remove(text)
        return "" if rest != text and rest in ("#!/bin/sh\n", _GUARD.remove(_WRAPPER)) else rest

    if "board:begin" not in text_of(path):
        return Outcome(workspace.shown(path), _WHAT, "unchanged")
    outcome = workspace.apply(Step(path, _WHAT, _GUARD.install, unguarded), remove=True)
    if not workspace.is_dry and not os.path.lexists(path) and os.path.lexists(path.with_name(_MOVED)):
        path.with_name(_MOVED).rename(path)
    return outcome


def _set_driver(workspace: Workspace, remove: bool) -> Outcome:
    """Put the merge driver into the clone's git config, or take it out."""
    git = Git(str(workspace.root))
    current = git.optional("config", "--local", "--get", _DRIVER_KEY)
    # The user may have put a path or a runner in front.
    is_installed = current is not None and current.endswith(_DRIVER)
    is_as_wanted = current is None if remove else is_installed
    if is_as_wanted:
        return Outcome("git config", "the merge driver", "unchanged")
    if not workspace.is_dry:
        driver = current + _FALLBACK if current and current.endswith(_MERGE) else _DRIVER
        change = ("--remove-section", "merge.board") if remove else (_DRIVER_KEY, driver)
        git.run("config", "--local", *change)
    return Outcome("git config", "the merge driver", "removed" if remove else "added")
