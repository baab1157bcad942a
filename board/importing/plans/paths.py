"""Finds the paths that a task's words say it will change."""

import re
from collections.abc import Callable, Iterator

from board.document.text import code_spans
from board.importing.plans.intent import CHANGED, CHANGES, LISTED, MENTIONED, READ, intents, lines_of_work

MAX_PATHS = 1000
_EXTENSIONS = (
    "adoc asm astro avsc bash bat bazel bicep bib blade bzl c cc cfg cjs clj cljs cmake cmd conf cpp cr cs cshtml "
    "csproj css csv cts cu cxx dart dockerfile ejs elm env erb erl ex example exs fish fs gd gemspec gif gleam glsl "
    "go gql gradle graphql groovy h haml hbs hcl heex hh hpp hs htm html ico ini ipynb j2 java jinja jl jpeg jpg js "
    "json json5 jsonc jsonl jsx kt kts less liquid lock lua m md mdc mdx mjs mk ml mli mm mod mts nim nix njk odin "
    "pbxproj pdf php pl plist pm png po prisma properties proto ps1 psm1 pug py pyi pyx qml r rake razor rb resx rkt "
    "rs rst sass sbt scala scss sh sln sol sql storyboard sv svelte svg swift tex tf tfvars tmpl toml tpl tres tscn "
    "tsv tsx ts twig txt vim vue uss uxml wasm webp wgsl xaml xcstrings xlsx xml yaml yml zig zsh"
)
_KNOWN = frozenset(_EXTENSIONS.split())
_FOLDERS = re.compile(r"(?:src|lib|apps?|tests|docs|packages|internal|pkg|cmd|scripts|crates|specs|\.\w+)/[a-z_.]")
_NAMED_FILES = re.compile(
    r"(?:Docker|Make|Gem|Proc|Just|Rake|Jenkins|Caddy)file(?:\.\w+)?|\.env(?:\.\w+)*|\.\w+(?:ignore|rc)"
)
# A project has these at its root, whatever others of the name lie further down.
_AT_ROOT = re.compile(r"(?:README|package|tsconfig|Cargo|pyproject|CMakeLists|AGENTS|CLAUDE)\.\w+|\..*|\w+file")
_PRODUCT = re.compile(
    r"(?i:node|next|nuxt|vue|react|express|nest|three|d3|chart|angular|ember|alpine|solid|p5|pixi|auth|nextauth|moment"
    r"|day|pdf|video|highlight|socket|discord|ethers|web3|tone|fabric|anime|leaflet|cytoscape|xterm|transformers)\.js"
    r"|(?:res|resp|response|req|request|r|c|self|this|process|meta|express|console|os|np|pd|json|window|ctx)"
    r"\.(?:json|env|html|xml|lock|sql|conf|cfg|ini|mod)"
    r"|(?i:llama|whisper)\.cpp|import\.meta\.env"
)
_NO_FOLDER = re.compile(
    r"(?:application|text|image|audio|video|multipart|origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release|refs"
    r"|actions|and|either|net|encoding|next|api|v\d+)/"
    r"|[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|in)/|[A-Z\d/+_-]+$|.*@|[\d./]+$|\w/\w$"
)
# Plan modes write the paths of the machine that they ran on, and some people start a project's paths with a slash.
_ROOT = re.compile(
    r"(?:[A-Za-z]:)?/(?:Users|home)/[^/]+/[^./][^/]*(?=/)|(?=/(?:src|lib|apps?|tests|packages)/.*\.\w+$)"
)
_LINK = re.compile(
    rf"(?P<verb>\b(?i:{CHANGES}|^\W*in) )?\[(?P<words>[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*){{0,3}})\]"
    r"\((?P<target>[^()\s]*(?:\([^()\s]*\)[^()\s]*)*)\)"
)
_HTML = re.compile(r"<!--.{0,200}?-->|</?(?:br|code|b|i|em|strong) ?/?>")
_WORD = re.compile(r"(?:[^\s`,;\"'“”‘’|{}\u3000-\u303f\uff00-\uffef—→]|\{[^\s{}]*\})+")
# Most paths are spelled like this, and need no cleaning.
_PLAIN = re.compile(r"(?:[A-Za-z][\w-]*/)*[A-Za-z][\w-]*\.[a-z]+", re.ASCII)
_MAY_BE_PATH = re.compile(r"[/\\]|\.\w|file")
_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LINES = re.compile(r"(?:::[\w:\[\]-]+|:~?L?\d[\d,:L~+–-]*|#[\w-]+|(?<=\w):[A-Za-z_][\w.]*(?:\(\))?)$")


def paths_in(lines: list[str], exists: Callable[[str], bool]) -> list[str]:
    """The paths that a title and the lines under it, which hold no fenced code, say are to change."""
    found: dict[str, int] = {}
    for place, (line, is_listed) in enumerate(lines_of_work(lines)):
        line, mentions = _mentions(line, exists, is_listed)
        if not mentions:
            continue
        # The first file of a title, and the start of an entry in a list of files, need no verb.
        leads = line.count(" ", 0, mentions[0][0]) < 7 if is_listed else not place and is_file(mentions[0][2])
        for (_, _, path), intent in zip(mentions, intents(line, mentions, leads), strict=True):
            if intent != READ:
                found[path] = max(found.get(path, READ), LISTED if is_listed and intent == CHANGED else intent)
        if len(found) > 2 * MAX_PATHS:
            break
    if len(found) < 2 and MENTIONED not in found.values():
        return list(found)
    # `page.py` beside `passes/page.py` is that file again, and a task that lists its files has named them in full.
    endings = {ending: path for path in found for ending in _endings(path)}
    for ending in endings.keys() & found.keys():
        found[endings[ending]] = max(found[endings[ending]], min(found[ending], CHANGED))
    # A folder would claim far more than the files that the task names in it.
    folders = {path[: cut.end()] for path in found for cut in re.finditer("/(?=.)", path)}
    tops = {path.partition("/")[0] for path in found if is_file(path)}
    surest = max((intent for path, intent in found.items() if is_file(path)), default=READ)

    def is_own(path: str, intent: int) -> bool:
        is_plain = is_file(path) or "." in path.rpartition("/")[2] or _FOLDERS.match(path)
        if intent == MENTIONED and (surest > MENTIONED or not (is_plain or exists(path))):
            return False
        if "/" not in path:
            return not (surest == LISTED or (path in endings and not _AT_ROOT.fullmatch(path))) or exists(path)
        # Beside real files, `owner/project` is most likely no folder.
        top = path.partition("/")[0]
        is_marked = re.search(r"[.*]|^[^/]*/$", path) or (path.endswith("/") and path == next(iter(found)))
        is_doubtful = surest and not (is_marked or is_plain or exists(path))
        return path not in endings and path not in folders and (not is_doubtful or top in tops or exists(top))

    return [path for path, intent in found.items() if intent == LISTED or is_own(path, intent)][:MAX_PATHS]


def in_full(paths: list[list[str]], plan: list[str], exists: Callable[[str], bool]) -> list[list[str]]:
    """The tasks' paths, with its folders put before each short name that the plan elsewhere places in just one."""
    short = {path for each in paths for path in each if not (_FOLDERS.match(path) or _AT_ROOT.fullmatch(path))}
    short = {path for path in short if not exists(path)}
    places: dict[str, set[str]] = {}
    for line in plan if short else ():
        # Most lines hold no longer form of any, which is quick to see.
        if not short.isdisjoint(re.findall(r"/(?=([\w./+-]{0,200}[\w/]))", line)):
            for path in (path for _, _, path in _mentions(line, exists, True)[1] if "*" not in path):
                for ending in short.intersection(_endings(path)):
                    places.setdefault(ending, set()).add(path)
    longest = {name: max(found, key=len) for name, found in places.items()}
    full = {name: path for name, path in longest.items() if places[name] <= {path, *_endings(path)}}
    return [list(dict.fromkeys(full.get(path, path) for path in each)) for each in paths]


def is_file(path: str) -> bool:
    stem, _, extension = (name := path.rpartition("/")[2]).rpartition(".")
    return "*" not in path and bool((stem and extension in _KNOWN) or _NAMED_FILES.fullmatch(name))


def _endings(path: str) -> list[str]:
    return [path.split("/", cut)[-1] for cut in range(1, min(path.rstrip("/").count("/"), 8) + 1)]


def _mentions(line: str, exists: Callable[[str], bool], is_listed: bool) -> tuple[str, list[tuple[int, int, str]]]:
    """The line without the targets of its links, and the start, end and path of each path in that."""
    if not re.search(r"[/`\\]|\.\w|file", line):
        return line, []

    def unlinked(link: re.Match[str]) -> str:
        # Editors link to a file of code by its path. A link to a document is for reading, unless the plan says more.
        words, target, verb = link["words"].strip("`"), link["target"], link["verb"] or ""
        if words.endswith(".md") and not (verb or is_listed):
            return "it"
        is_short = target.endswith("/" + words) and re.fullmatch(r"\w[\w./-]*", target)
        return verb + (f"`{target}`" if is_short else link["words"])

    line = _LINK.sub(unlinked, line) if "](" in line else line
    line = _HTML.sub(" ", line) if "<" in line else line
    return line, [
        (start, end, path)
        for start, end, word, is_code in _words(line)
        for each in _expanded(word)
        if (path := _path(each, is_code, exists))
    ]


def _words(line: str) -> Iterator[tuple[int, int, str, bool]]:
    """The code spans and the bare words that may be paths: start, end, text, and whether it is code."""
    position = 0
    for start, end, code in [*code_spans(line), (len(line), len(line), "")]:
        for word in _WORD.finditer(line, position, start) if _MAY_BE_PATH.search(line, position, start) else ():
            if _MAY_BE_PATH.search(word[0]):
                yield word.start(), word.end(), _bare(word[0]), False
        if code:
            yield start, end, code, True
        position = end


def _bare(word: str) -> str:
    """A word without the punctuation and emphasis around it."""
    if len(word) > 300 or _PLAIN.fullmatch(word):
        return word
    # Chinese and Japanese put no space around a path.
    word = re.sub(rf"^[^/]*[{_CJK}][:(]?(?=[A-Za-z.])|(?<=[A-Za-z/])[{_CJK}][^/.]*$", "", word)
    word = re.sub(r"\\([_*\[\]])", r"\1", word)
    for _ in range(3):
        word = word.rstrip(".:!?")
        if word.startswith("**") and not word.startswith("**/"):
            word = word[2:]
        word = re.sub(r"(?<=[^/*])\*{1,2}$|(?<=[^_])_$", "", word)
        for opening, closing in ("()", "[]"):
            if word.startswith(opening) and (word.endswith(closing) or closing not in word):
                word = word[1:]
            if word.endswith(closing) and word.count(closing) > word.count(opening):
                word = word[:-1]
    return word


def _expanded(word: str) -> list[str]:
    found = re.fullmatch(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)", word) if "{" in word else None
    return [found[1] + part.strip() + found[3] for part in found[2].split(",")] if found else [word]


def _path(word: str, is_code: bool, exists: Callable[[str], bool]) -> str:
    """The path that a word is, or nothing."""
    if not 0 < len(word) <= 300 or "://" in word:
        return ""
    if _PLAIN.fullmatch(word):
        return word if _looks_like_path(word, word.split("/"), is_code, exists) else ""
    path = _LINES.sub("", word)
    if re.fullmatch(r"[\w.-]{2,}(?:\\[\w.*-]+)+\\?", path):
        path = path.replace("\\", "/")
    if root := _ROOT.match(path):
        rests = [path[cut + 1 :] for cut in range(root.end(), len(path) - 1) if path[cut] == "/"]
        known = [rest for rest in rests if exists(rest.rpartition("/")[0] or rest)]
        path = next(iter(known or [rest for rest in rests if _FOLDERS.match(rest) and rest[0] != "."]), "")
    path = path.removeprefix("./")
    parts = path.removesuffix("/").split("/")
    if re.search(r"^[-~@$#!%]|[=<>|\"'{}:;,?\\`^&]|\.\.\.(?!\w+\])|…", path) or not path.isprintable():
        return ""
    if any(part in ("", ".", "..", ".git") for part in parts) or not re.search(r"[^\W\d_]", path):
        return ""
    if "(" in re.sub(r"(?:^|/)\([\w.-]+\)(?=/)", "", path) or path.count("(") != path.count(")"):
        return ""
    if " " in path:
        return path if exists(path) else ""
    return path if _looks_like_path(path, parts, is_code, exists) else ""


def _looks_like_path(path: str, parts: list[str], is_code: bool, exists: Callable[[str], bool]) -> bool:
    stem, _, extension = parts[-1].rpartition(".")
    is_named = is_file(parts[-1].replace("*", "x"))
    if "/" not in path:
        if _PRODUCT.fullmatch(path) or (not is_code and re.fullmatch(r"\w\.\w", path)):
            return is_code and exists(path)
        is_pattern = is_code and "*" in path and bool(stem) and extension.isalnum()
        return is_named or is_pattern or ((is_code or "." in path) and exists(path))
    is_product = any(part[0].isupper() and _PRODUCT.fullmatch(part) for part in parts)
    has_files_inside = any("." in part[1:] and is_file(part) for part in parts[:-1])
    if is_product or has_files_inside or parts[-1].isdigit() or re.match(r"www\.|[\w.-]+\.(?:com|org|io)/", path):
        return exists(path)
    is_folder = path.endswith("/") and (is_code or path.isascii()) and not path.startswith("refs/")
    if is_named or is_folder or _FOLDERS.match(path) or (is_code and stem and re.fullmatch(r"[a-z]{2,5}", extension)):
        return True
    if is_code and ("*" in path or not _NO_FOLDER.match(path)):
        return True
    return exists(path) or ("*" in path and exists(parts[0]))
