"""Hooks and command lines on Windows. One settings file serves a whole team, so a command must suit every shell."""

import re

_PLAIN_WORD = r"[\w./\\:=+-]+"
_PLAIN_TEXT = r"""(?:'[^'"&|\n]*'|"[^"$`%\\\n]*")"""
_PLAIN_GIT = rf"git(?: +(?:{_PLAIN_WORD}|{_PLAIN_TEXT}))*"
_ARGUMENT = rf"(?:{_PLAIN_WORD}|{_PLAIN_TEXT})"
# `echo x >> FILE`, `'x' | Out-File FILE -Append` or `Add-Content -Path FILE x`.
_PLAIN_WRITE = (
    rf"(?:(?:{_ARGUMENT} +)*{_ARGUMENT} *)?(?:>>? *|(?:\| *|^)(?:Add-Content|Set-Content|Out-File) +(?:-\w*Path +)?)"
    rf"(?P<path>[\w./\\:+][\w./\\:+-]*|'[^'\n]*'|\"[^\"$`%\n]*\")(?: +{_ARGUMENT})*"
)


def in_either_shell(*, posix: str, powershell: str) -> str:
    """One line that runs in each what is meant for it. `powershell` may have no double quote.

    A backslash escapes the quote only in a POSIX shell, which then takes PowerShell's part for text. PowerShell takes
    the POSIX part for a comment.
    """
    hush = "$ErrorActionPreference = 'Ignore'"
    return f'echo "\\" >$null ; {hush} ; {powershell} ; exit 0 #" >/dev/null ; {posix} ; exit 0'


def as_posix(line: str) -> str:
    """What can be understood of a line of PowerShell or cmd, as a POSIX shell would say it.

    That is plain calls of git, which every shell reads alike, or a plain command that writes one file.
    """
    if re.fullmatch(rf"\s*{_PLAIN_GIT}(?: *(?:;|&&) *{_PLAIN_GIT})*\s*", line):
        return line.replace("\\", "/")
    if found := re.fullmatch(_PLAIN_WRITE, line.strip(), re.IGNORECASE):
        return f"tee -a -- {found['path']}".replace("\\", "/")
    return ""
