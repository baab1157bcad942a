"""Finds the paths that a task's words say it will change."""

import re
from collections.abc import Callable, Iterator

from board.document.text import code_spans
from board.importing.plans.intent import goes_on, is_check, lines_of_work, says_to_read, says_untouched

MAX_PATHS = 1000
_EXTENSIONS = (
    "adoc asm astro avsc bash bat bazel bicep bib blade bzl c cc cfg cjs clj cljs cmake cmd conf cpp cr cs cshtml "
    "csproj css csv cts cu cxx dart dockerfile ejs elm env erb erl ex example exs fish fs gd gemspec gif gleam glsl "
    "go gql gradle graphql groovy h haml hbs hcl heex hh hpp hs htm html ico ini ipynb j2 java jinja jl jpeg jpg js "
    "json json5 jsonc jsonl jsx kt kts less liquid lock lua m md mdc mdx mjs mk ml mli mm mod mts nim nix njk odin "
    "pbxproj pdf php pl plist pm png po prisma properties proto ps1 psm1 pug py pyi pyx qml r rake razor rb resx rkt "
    "rs rst sass sbt scala scss sh sln sol sql storyboard sv svelte svg swift tex tf tfvars tmpl toml tpl tres tscn "
    "tsv tsx ts twig txt vim vue uss uxml wasm webp wgsl xaml xcstrings xlsx xml yaml yml zig zsh "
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
    r"|(?:res|resp|response|req|request|r|c|self|this|process|meta|express|console|os|np|pd|json|window|ctx)\.\w+"
    r"|(?i:llama|whisper)\.cpp|import\.meta\.env"
)
_NO_FOLDER = re.compile(
    r"(?:application|text|image|audio|video|multipart|origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release|refs"
    r"|actions|and|either|net|encoding|next|api|v\d+)/"
    r"|[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|in)/|[A-Z\d/+-]+$|[\d./]+$|\w/\w$"
)
# Editors link to a file of code by its path. A link to a document is for reading.
_LINK = re.compile(
    r"(?:\[[^\[\]]*\.md`?)?\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*\)|<!--.{0,200}?-->|</?(?:br|code|b|i|em|strong) ?/?>"
)
_SHORT_LINK = re.compile(r"\[`?([\w./-]{1,200})(?<!\.md)`?\]\((\w[\w./-]{0,300})\)")
_WORD = re.compile(r"(?:[^\s`,;\"'“”‘’|{}\u3000-\u303f\uff00-\uffef—→]|\{[^\s{}]*\})+")
_MAY_BE_PATH = re.compile(r"[/\\]|\.\w|file")
_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LINES = re.compile(r"(?:::[\w:\[\]-]+|:~?L?\d[\d,:L~+–-]*|#[\w-]+|(?<=\w):[A-Za-z_][\w.]*(?:\(\))?)$")


def paths_in(lines: list[str], exists: Callable[[str], bool]) -> list[str]:
    """The paths in a title and the lines under it, which hold no fenced code."""
    found: dict[str, bool] = {}
    for line, is_listed in lines_of_work(lines):
        for path in _paths_in_line(line, exists):
            found[path] = found.get(path, False) or is_listed
        if len(found) > 2 * MAX_PATHS:
            break
    if len(found) < 2:
        return list(found)
    # `page.py` beside `passes/page.py` is that file again, and a task that lists its files has named them in full.
    endings = {path.split("/", cut)[-1] for path in found for cut in range(1, min(path.count("/"), 8) + 1)}
    # A folder would claim far more than the files that the task names in it.
    folders = {path[: cut.end()] for path in found for cut in re.finditer("/(?=.)", path)}
    has_list, has_files = any(found.values()), any(map(is_file, found))

    def is_own(path: str) -> bool:
        if "/" not in path:
            return not (has_list or (path in endings and not _AT_ROOT.fullmatch(path))) or exists(path)
        # Beside real files, `owner/project` is most likely no folder.
        is_doubtful = has_files and not re.search(r"[.*]|/$", path) and not _FOLDERS.match(path)
        return path not in endings and path not in folders and (not is_doubtful or exists(path.partition("/")[0]))

    return [path for path, is_listed in found.items() if is_listed or is_own(path)][:MAX_PATHS]


def in_full(paths: list[list[str]], plan: list[str], exists: Callable[[str], bool]) -> list[list[str]]:
    """The tasks' paths, with the folder put before each bare name that the plan elsewhere places in just one."""
    bare = {path for each in paths for path in each if not ("/" in path or _AT_ROOT.fullmatch(path) or exists(path))}
    places: dict[str, set[str]] = {}
    for line in plan if bare else ():
        for path in _paths_in_line(line, exists) if "/" in line else ():
            folder, _, name = path.rpartition("/")
            if folder and name in bare and "*" not in path:
                places.setdefault(name, set()).add(path)
    full = {name: found.pop() for name, found in places.items() if len(found) == 1}
    return [list(dict.fromkeys(full.get(path, path) for path in each)) for each in paths]


def is_file(path: str) -> bool:
    return "*" not in path and path.rpartition(".")[2] in _KNOWN


def _paths_in_line(line: str, exists: Callable[[str], bool]) -> Iterator[str]:
    if not re.search(r"[/`\\]|\.\w|file", line):
        return
    if "](" in line:
        line = _SHORT_LINK.sub(lambda link: f"`{link[2]}`" if link[2].endswith("/" + link[1]) else link[0], line)
    line = _LINK.sub("] ", line)
    is_read, last, only_checks = False, 0, is_check(line)
    for start, end, word, is_code in _words(line):
        paths = [path for each in _expanded(word) if (path := _path(each, is_code, exists))]
        if not paths:
            continue
        is_document = paths[0].endswith(".md")
        is_read = (is_read and goes_on(line[last:start])) or says_to_read(
            line[max(last, start - 60) : start], is_document
        )
        # A check may ask for a test, as in "Verify the totals in tests/fares.py", or end with its file as a tag.
        is_meant = re.search(r"(?i)test|\.spec\.", paths[0]) or (is_code and end == len(line))
        is_read = is_read or (only_checks and not (is_meant and is_file(paths[0]) and not is_document))
        last = end
        if not is_read and not says_untouched(line[end : end + 60]):
            yield from paths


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
    if len(word) > 300:
        return ""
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
    path = _LINES.sub("", word)
    if re.fullmatch(r"[\w.-]{2,}(?:\\[\w.*-]+)+\\?", path):
        path = path.replace("\\", "/")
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
    is_named = (bool(stem) and extension in _KNOWN) or _NAMED_FILES.fullmatch(parts[-1]) is not None
    if "/" not in path:
        if _PRODUCT.fullmatch(path) or (not is_code and re.fullmatch(r"\w\.\w", path)):
            return is_code and exists(path)
        is_pattern = is_code and "*" in path and bool(stem) and extension.isalnum()
        return is_named or is_pattern or ((is_code or "." in path) and exists(path))
    if any(_PRODUCT.fullmatch(part) and part[0].isupper() for part in parts) or re.match(
        r"www\.|[\w.-]+\.(?:com|org|io)/", path
    ):
        return exists(path)
    if any(part.rpartition(".")[2] in _KNOWN and "." in part[1:] for part in parts[:-1]):
        return exists(path)
    if parts[-1].isdigit():
        return exists(path)
    if (
        is_named
        or (stem and re.fullmatch(r"[a-z]{2,5}", extension) and is_code)
        or (path.endswith("/") and (is_code or path.isascii()))
        or _FOLDERS.match(path)
    ):
        return True
    if is_code and ("*" in path or not _NO_FOLDER.match(path)):
        return True
    return exists(path) or ("*" in path and exists(parts[0]))
