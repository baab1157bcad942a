"""The `board` command: finds the subcommand, and turns every failure into one line and an exit code."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from keyword import iskeyword
from typing import NoReturn

from board import __version__
from board.cli.guesses import advice_for
from board.cli.streams import discard_output, fail, is_closed_pipe
from board.errors import BoardError, InvalidInput, Unavailable
from board.hosts.host import SESSION_VARIABLE
from board.wording import suggestion

# Each command, the file under `commands/` that has a function of its name, and its summary.
GROUPS = {
    "Every day": {
        "join": ("team", "Say that you are here, and get a briefing."),
        "status": ("team", "Show what is open and who is here."),
        "claim": ("claims", "Reserve files before you edit them."),
        "release": ("claims", "Free your claims, or hand them over."),
        "post": ("posts", "Post a status, decision, question or blocker."),
        "inbox": ("posts", "Show what is new for you."),
        "reply": ("posts", "Answer a question, or comment on a post."),
        "leave": ("team", "Release everything, and say what you changed."),
    },
    "Working together": {
        "task": ("tasks", "Plans and tasks: add, next, take, done, land, fail, drop, edit, cancel, redo, list."),
        "takeover": ("tasks", "Take on the work of an agent who has gone."),
        "read": ("posts", "Read posts or a thread."),
        "resolve": ("posts", "Close a question or blocker."),
        "retract": ("posts", "Withdraw a post of yours."),
        "wait": ("posts", "Block until something is new, or a post is closed."),
        "check": ("claims", "Ask whether others hold a path."),
        "heartbeat": ("claims", "Keep your claims during long, quiet work."),
    },
    "For the person in charge": {
        "run": ("run", "Have agents work through a plan, and land what passes the check."),
        "watch": ("team", "Follow the board live in the terminal."),
        "report": ("team", "Write the board as one HTML page."),
    },
    "Setting up and looking after": {
        "setup": ("setup", "Install hooks, the skill and the MCP entry for your coding agents."),
        "doctor": ("setup", "Check the setup, and say how to fix it."),
        "adopt": ("upkeep", "Bring in the posts of a board that was kept by hand."),
        "init": ("upkeep", "Make the board."),
        "lint": ("upkeep", "Check the board and its archives."),
        "archive": ("upkeep", "Close a finished board, and start the next."),
        "sync": ("upkeep", "Share the board through a git remote."),
        "redact": ("upkeep", "Remove a secret from a post."),
    },
    "Seldom needed": {
        "mcp": ("setup", "Serve the board to an MCP client over stdio."),
        "merge": ("upkeep", "The git merge driver that `board setup git` installs."),
        "send": ("handoffs", "Send a typed request, result, error or handoff."),
        "export": ("handoffs", "Write a request as a file, for an agent without the tool."),
        "import": ("handoffs", "Post a response, questions or status file."),
        "dead-letters": ("handoffs", "List the messages that were rejected."),
    },
}
_FILES = {name: file for group in GROUPS.values() for name, (file, _) in group.items()}
COMMANDS = list(_FILES)
_SHARED_OPTIONS = ("--as", "--board", "--json")
_ALLOW_SECRET = "--allow-secret"
_FLAGS = ("-", "--json", "--wait", "--done", "--force")
_LONG_RUNNING = ("wait", "watch", "mcp", "run")


class Bug(BoardError):
    """An unexpected exception, as the command reports it."""

    exit_code = 70


def main() -> NoReturn:
    arguments = sys.argv[1:]
    _prepare_streams()
    code = _run_reporting_failures(arguments)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Everything is written and closed. Taking the modules apart would add a twentieth.
    os._exit(code)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # A stream that the caller closed is None.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Agents read a pipe as UTF-8, whatever the locale or Windows' code page says.
            is_for_agent = not stream.isatty() and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_for_agent else None, errors="backslashreplace")


def _run_reporting_failures(arguments: list[str]) -> int:
    """Run the command, report any failure in one line, and return the exit code."""
    try:
        code = _run(arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except BoardError as error:
        failure = error
    except OSError as error:
        if is_closed_pipe(error):
            discard_output()
            return 0
        advice = "What was posted stands." if error.filename else "Send it elsewhere. What was posted stands."
        failure = Unavailable("os-error", f"{error.strerror}: {error.filename or 'the output'}. {advice}")
    except UnicodeEncodeError:
        failure = InvalidInput("not-text", "An argument is not valid UTF-8. Convert it and try again.")
    except Exception as error:
        if os.environ.get("BOARD_DEBUG"):
            raise
        advice = "Please report it, with the traceback that BOARD_DEBUG=1 shows."
        failure = Bug("internal", f"This is a bug in board: {error!r}. {advice}")
    fail(failure, as_json="--json" in _before_double_dash(arguments))
    return failure.exit_code


def _run(arguments: list[str]) -> int:
    name, *rest = _command_first(_without_allow_secret(_without_session(arguments)))
    if name == "help" and rest and rest[0] in COMMANDS:
        name, rest = rest[0], ["--help"]
    if name in ("--help", "-h", "help", "--version"):
        print(f"board {__version__}" if name == "--version" else _overview())
        return 0
    if name not in COMMANDS:
        hint = advice_for(name, rest) or suggestion(name, COMMANDS).lstrip() or "See: board --help"
        raise InvalidInput("unknown-command", f'There is no command "{name}". {hint}')
    return _invoke(name, rest)


def _without_session(arguments: list[str]) -> list[str]:
    """Move `--session ID` from the arguments into the environment.

    A hook adds it where the host's shell does not know its session. The first one is the hook's.
    """
    arguments, ids = list(arguments), []
    while "--session" in _before_double_dash(arguments)[:-1]:
        start = arguments.index("--session")
        ids.append(arguments[start + 1])
        del arguments[start : start + 2]
    if ids:
        os.environ[SESSION_VARIABLE] = ids[0]
    return arguments


def _without_allow_secret(arguments: list[str]) -> list[str]:
    """Take `--allow-secret` off the arguments, and put it into effect.

    It counts only as the first word, where no host's rule for an everyday command matches the line.
    """
    if _ALLOW_SECRET in _before_double_dash(arguments)[1:]:
        raise InvalidInput("bad-usage", f"{_ALLOW_SECRET} comes first: board {_ALLOW_SECRET} COMMAND …")
    if arguments[:1] != [_ALLOW_SECRET]:
        return arguments
    from board.cli.options import ALLOWS_SECRETS

    ALLOWS_SECRETS.set(True)
    return arguments[1:]


def _command_first(arguments: list[str]) -> list[str]:
    """Move shared options behind the command: `board --as Ana status` means `board status --as Ana`."""
    start = 0
    while start < len(arguments) and arguments[start].partition("=")[0] in _SHARED_OPTIONS:
        takes_next_word = arguments[start] in ("--as", "--board")
        start += 2 if takes_next_word else 1
    if start >= len(arguments):
        return ["--help"]
    rest = _before_double_dash(arguments[start:])
    return rest + arguments[:start] + arguments[start + len(rest) :]


def _invoke(name: str, arguments: list[str]) -> int:
    """Load this one command, run it through typer, and return its exit code."""
    import typer

    settings = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings=settings)
    python_name = f"{name}_" if iskeyword(name) else name.replace("-", "_")
    function = getattr(import_module(f"board.cli.commands.{_FILES[name]}"), python_name)
    if isinstance(function, typer.Typer):
        app.registered_commands, app.info.help = function.registered_commands, function.info.help
        arguments = _command_first(arguments)
    else:
        app.command(name, context_settings=settings)(function)
    if name in _LONG_RUNNING or "--wait" in arguments:
        gc.freeze()
        gc.enable()
    command, arguments = typer.main.get_command(app), _text_kept(arguments)
    if _may_have_unquoted_text(name, arguments):
        from board.cli.words import with_text_joined

        arguments = with_text_joined(command, arguments)
    try:
        code = command.main(arguments, f"board {name}", standalone_mode=False)
    except typer.TyperException as error:
        problem = error.format_message().rstrip(".")
        problem += "" if problem.endswith("?") else "."
        raise InvalidInput("bad-usage", f"{problem} See: board {name} --help") from None
    return code if isinstance(code, int) else 0


def _may_have_unquoted_text(name: str, arguments: list[str]) -> bool:
    """Whether to load what joins words. The usual command has no more plain words than it takes."""
    plain = [
        argument
        for previous, argument in zip(["", *arguments], arguments, strict=False)
        if not argument.startswith("-") and (previous in _FLAGS or not previous.startswith("-") or "=" in previous)
    ]
    has_kind = name == "post" and plain[:1] in (["status"], ["question"], ["decision"], ["blocker"])
    return len(plain) > (2 if has_kind else 0 if name == "leave" else 1) or "--" in arguments


def _overview() -> str:
    lines = ["Usage: board COMMAND [OPTIONS]", "", "One markdown file through which coding agents work together."]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<14}{summary}" for name, (_, summary) in group.items())]
    common = "Every command takes --as NAME, --board PATH, --json and --help. Also: board --version"
    return "\n".join(
        [*lines, "", common, "", "Example:", "  board post question 'Which port?' --to 'API Dev' --as 'Web Dev'"]
    )


def _before_double_dash(arguments: list[str]) -> list[str]:
    return arguments[: arguments.index("--")] if "--" in arguments else arguments


def _text_kept(arguments: list[str]) -> list[str]:
    """The arguments with a space before text such as `- a list` or `---`, so that it is not taken for an option.

    Posting strips the space again.
    """
    kept = []
    for previous, argument in zip(["", *arguments], _before_double_dash(arguments), strict=False):
        name = argument.partition("=")[0]
        is_text = name.startswith("---") or (name.startswith("-") and len(name.split()) > 1)
        kept.append(f" {argument}" if is_text and previous not in ("--grep", "--key") else argument)
    return kept + arguments[len(kept) :]
