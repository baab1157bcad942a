"""The rules of a post's markdown within a line: which stars, backslashes and brackets are markup, and addresses."""

import re
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

# How many characters a rule looks around, so that time grows no faster than the text.
_NEAR = 260

# For one sign, and for more: what stands before and after a run that opens emphasis, and one that closes it.
# A single sign is far more often code, so it has to begin or end a whole word.
_OPENS = (
    (re.compile(r"""(?:\A|[\s—]|[^\x00-\u2e7f])[(\["'“‘*_~]*\Z"""), re.compile(r"""[^\W_]|[`"“\[]|[*_]{2}\w""")),
    (re.compile(r"(?<![A-Za-z0-9)\]])\Z"), re.compile(r"[^\s,;)]")),
)
_CLOSES = (
    (
        re.compile(r"""(?:[^\W_]|[`"”)\]!?:%。]|[^\W_]\.|\w[*_]{2})\Z"""),
        re.compile(r"""[)\]"'”’*_~.,;:!?]*(?:\Z|[\s—]|[^\x00-\u2e7f])"""),
    ),
    (re.compile(r"[^\s/(=]\Z"), re.compile(r"(?![A-Za-z0-9(])")),
)
_RUN = re.compile(r"\*+|_+")
_ENCLOSING = ('""', "''", "()", "[]")
_SIGN_OF_CODE = re.compile(r"[=;*{}]")
_ENDS_A_CALL = re.compile(r"[^(]*[^\W\d]{2}\)")

_ESCAPE = re.compile(r"\\(?:[_`]|\*(?![./]))")
# What shows that a word's backslashes belong to a path or a pattern.
_PATH_OR_PATTERN = re.compile(r"\b[A-Za-z]:\\|\\[^*_`]|\.\\|\\_\w*\.\w")
_ADDRESS = re.compile(r"://(?:[^\s<>`\"()\[\]]|\([^\s<>`\"()]*\)|\[[^\s<>`\"\[\]]*\])+")
_SCHEME = re.compile(r"(?i)(?<![a-z])https?\Z")


def add_rules(parser: MarkdownIt, links_addresses: bool) -> None:
    parser.inline.ruler.before("escape", "as_typed", _keep_as_typed)
    parser.inline.ruler.before("escape", "address", partial(_address, is_linked=links_addresses))
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.inline.ruler2.after("balance_pairs", "code_is_no_emphasis", _unpair_code)


def _keep_as_typed(state: StateInline, silent: bool) -> bool:
    r"""Keep a backslash that escapes no markup, as in `\d+\.`, and the bracket of a call, as in `handlers[0]()`."""
    text, at = state.src, state.pos
    if text[at] == "\\":
        word = re.split(r"\s", text[max(0, at - _NEAR) : at])[-1] + text[at : at + _NEAR].split(maxsplit=1)[0]
        if _ESCAPE.match(text, at) and not _PATH_OR_PATTERN.search(word):
            return False
        kept = "\\\\" if text.startswith("\\\\", at, state.posMax) else "\\"
    elif text[at] == "[" and re.match(r"\[[^\]]*\]\(\s*\)", text[at : at + _NEAR]):
        kept = "["
    else:
        return False
    if not silent:
        state.pending += kept
    state.pos += len(kept)
    return True


def _address(state: StateInline, silent: bool, is_linked: bool) -> bool:
    """Take a bare web address whole, so that nothing in it is markup. The parser stops at its colon."""
    at = state.pos
    if silent or state.linkLevel or not state.src.startswith("://", at):
        return False
    scheme = _SCHEME.search(state.src, max(0, at - len("https")), at)
    found = scheme and _ADDRESS.match(state.src, at, state.posMax)
    if not (scheme and found):
        return False
    # What ends the sentence, or the emphasis around the address, is no part of it.
    is_in_underscores = state.src[scheme.start() - 1 : scheme.start()] == "_"
    rest = "://" + found[0][3:].rstrip(".,;:!?'*~…。，" + "_" * is_in_underscores)
    if is_linked and rest != "://" and state.pending.endswith(scheme[0]):
        state.pending = state.pending.removesuffix(scheme[0])
        state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(scheme[0] + rest)}
        state.push("text", "", 0).content = scheme[0] + rest
        state.push("link_close", "a", -1)
    else:
        state.pending += rest
    state.pos += len(rest)
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Read a run of `*` or `_` as markdown does, but let it open or close only at the edge of a word."""
    run = None if silent else _RUN.match(state.src, state.pos, state.posMax)
    if run is None:
        return False
    first = len(state.delimiters)
    emphasis.tokenize(state, silent)
    before, after = state.src[max(0, run.start() - 8) : run.start()], state.src[run.end() : run.end() + 8]
    may_be_markup = len(run[0]) <= 3 and before[-1:] + after[:1] not in _ENCLOSING
    opens, closes = (
        bool(may_be_markup and left.search(before) and right.match(after))
        for left, right in (_OPENS[len(run[0]) > 1], _CLOSES[len(run[0]) > 1])
    )
    for delimiter in state.delimiters[first:]:
        delimiter.close = delimiter.close and closes
        delimiter.open = delimiter.open and opens
    return True


def _unpair_code(state: StateInline) -> None:
    """Undo the pairs that are code after all: `__name__`, `**kwargs and char*`, and `*p = 0; int*`."""
    for delimiters in (state.delimiters, *(meta["delimiters"] for meta in state.tokens_meta if meta)):
        for opener in delimiters:
            if opener.end < 0 or chr(opener.marker) not in "*_":
                continue
            closer = delimiters[opener.end]
            tokens = state.tokens[opener.token + 1 : min(closer.token, opener.token + _NEAR)]
            words = "".join(each.content[:_NEAR] for each in tokens if each.type == "text" and each.content != "*")
            is_name = chr(opener.marker) == "_" and (
                re.search(r"\w_\w", words) or (opener.length > 1 and re.fullmatch(r"\w+", words))
            )
            is_code = _ENDS_A_CALL.match(words) or (opener.length == 1 and _SIGN_OF_CODE.search(words))
            is_uneven = {opener.length, closer.length} == {1, 2}
            if is_name or is_code or is_uneven:
                opener.end = -1
