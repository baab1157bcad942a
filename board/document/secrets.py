"""Finding text that has the well-known shape of a secret: a private key, or a token of a large service."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from board.errors import InvalidInput

# The flag on a post whose poster has said that it may hold such text.
ALLOWED = "secret_ok"

# What may stand between a key's first line and the key itself: line breaks in any spelling, quoting, and headers.
_UP_TO_KEY = r"(?:[\s>\"',+]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}(?=[\n\\])){0,200}?"
_BASE64 = "[A-Za-z0-9+/]"
_PLAIN = "[A-Za-z0-9]"
_WORD = "[A-Za-z0-9_-]"
_ASSIGNED = r"[\"' ]{0,3}[=:][\"' ]{0,3}"
# For each shape of secret: what it is called, how it can begin, and the pattern of the rest.
_SHAPES = (
    ("a private key", ("-----BEGIN ",), rf"[A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----{_UP_TO_KEY}{_BASE64}{{16,}}"),
    ("a private key", ("Private-Lines: ",), rf"\d+{_UP_TO_KEY}{_BASE64}{{32,}}"),
    ("a private key", ("AGE-SECRET-KEY-1",), f"{_PLAIN}{{58}}"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), f"{_PLAIN}{{30,}}"),
    ("a GitHub token", ("github_pat_",), f"{_WORD}{{50,}}"),
    ("a GitLab token", ("glpat-", "glptt-", "gldt-", "glrt-", "gloas-"), f"{_WORD}{{20,}}"),
    ("an Atlassian token", ("ATATT3", "ATCTT3", "ATBB"), f"{_WORD}{{28,}}"),
    ("an AWS key", ("AKIA", "ASIA"), f"[A-Z0-9]{{16}}(?!{_PLAIN})"),
    ("an AWS key", ("secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey"), f"{_ASSIGNED}{_BASE64}{{40}}"),
    ("a Google key", ("AIza",), f"{_WORD}{{35}}"),
    ("a Google token", ("ya29.", "GOCSPX-"), f"{_WORD}{{28,}}"),
    ("an Azure key", ("AccountKey=", "SharedAccessKey="), f"{_BASE64}{{42,}}="),
    ("a DigitalOcean token", ("dop_v1_", "doo_v1_", "dor_v1_"), "[0-9a-f]{64}"),
    ("a model vendor's key", ("sk-",), f"(?:(?:ant|proj|svcacct|admin|or)-{_WORD}{{30,}}|{_PLAIN}{{32,}})"),
    ("a model vendor's key", ("hf_", "gsk_", "xai-", "r8_", "pplx-"), f"{_PLAIN}{{34,}}"),
    ("an npm token", ("npm_",), f"{_PLAIN}{{36}}"),
    ("a PyPI token", ("pypi-AgE",), f"{_WORD}{{50,}}"),
    ("a Slack token", ("xoxb-", "xoxp-"), rf"\d{{8,}}-{_WORD}{{20,}}"),
    ("a Stripe key", ("sk_live_", "rk_live_"), f"{_PLAIN}{{24,}}"),
)
_BEGINNINGS = [(start, rest, name) for name, starts, rest in _SHAPES for start in starts]
_SHORTEST = 20
# What examples put in place of a value, or five short words in a row, as in the name of a branch.
_PLACEHOLDER = (
    r"(?i:example|placeholder|redacted|your[_-]?(?:api|key|token|own|github|private|secret)|x{8})|0{12}"
    r"|^[a-z0-9]{1,12}(?:[-_][a-z0-9]{1,12}){4,}$"
)


class Secret(NamedTuple):
    """Text that looks like a secret. `name` says what it looks like, and `start` where in the text it stands."""

    name: str
    start: int
    text: str


def secrets_in(text: str) -> list[Secret]:
    """The secrets in a text, in order. Commit ids, hashes and placeholders do not count."""
    return sorted(_found(text), key=lambda secret: secret.start) if len(text) >= _SHORTEST else []


def masked(text: str) -> str:
    """The text with each secret replaced by what it looks like."""
    for secret in secrets_in(text):
        text = text.replace(secret.text, f"({secret.name})")
    return text


def refuse_secrets(text: str) -> None:
    """Raises `InvalidInput` if the text looks as if it held a secret, which the message does not repeat."""
    if found := secrets_in(text):
        advice = "Say where it is kept instead. Only if it is no secret: board --allow-secret COMMAND …"
        raise InvalidInput("secret", f"This holds what looks like {found[0].name}, so nothing was written. {advice}")


def _found(text: str) -> Iterator[Secret]:
    for beginning, rest, name in _BEGINNINGS:
        # Most texts have no beginning, and then no pattern is compiled.
        if beginning not in text:
            continue
        for match in re.finditer(re.escape(beginning) + rest, text):
            before = text[max(0, match.start() - 2) : match.start()]
            is_inside_word = beginning[0].isalnum() and before[-1:].isalnum() and before not in ("\\n", "\\t")
            if not is_inside_word and not re.search(_PLACEHOLDER, match[0]):
                yield Secret(name, match.start(), match[0])
