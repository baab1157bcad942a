"""Tells the paths in a line from routes, dotted names, links and products."""

import re
from collections.abc import Callable, Iterator

from board.document.text import code_spans
from board.importing.plans.titles import CHANGES

_EXTENSIONS = (
    "adoc asm astro avsc bash bat bazel bib bicep blade bzl c cc cfg cjs clj cljs cmake cmd conf cpp cr cs cshtml "
    "csproj css csv cts cu cxx daml dart dockerfile ejs elm env erb erl ex example exs fish fs gd gemspec gif gleam "
    "glsl go gql gradle graphql groovy gs h haml hbs hcl heex hh hlsl hpp hs htm html http hx ico ini ino ipynb j2 "
    "java jinja jl jpeg jpg js json json5 jsonc jsonl jsx kdl kt kts less liquid lock lua m md mdc mdoc mdx metal mjs "
    "mk ml mli mm mmd mod mp3 mp4 mts nim nix njk nsi nu odin pbxproj pdf php pkl pl plist pm png po prisma "
    "properties proto ps1 psd1 psm1 pug puml py pyi pyx qml r rake razor rb resx rkt rs rst sass sbt scala scss sh "
    "sln sol sql storyboard sv svelte svg svx swift tex tf tfstate tfvars tmpl toml tpl tres ts tscn tsv tsx ttf twig "
    "txt uss uxml vb vim vue wasm wav webmanifest webp wgsl wit woff2 xaml xcstrings xlsx xml xsd xsl yaml yml zig "
    "zsh"
)
_KNOWN = frozenset(_EXTENSIONS.split())
_USUAL = "src|lib|apps?|tests|docs|packages|internal|pkg|cmd|scripts|crates|specs"
USUAL_FOLDER = re.compile(rf"(?:{_USUAL}|\.\w+)/[a-z_.]")
_LIKELY_FOLDER = re.compile(
    r"(?:bin|script|tools|test|doc|components|pages|routes|services|utils|config|public|data|db|migrations"
    r"|examples|web|server|client|(?:front|back)end[\w-]*)/"
)
_NAMED_FILES = re.compile(
    r"(?:Docker|Make|Gem|Proc|[Jj]ust|Rake|Jenkins|Caddy)file(?:\.\w+)?|\.env(?:\.\w+)*|\.\w+(?:ignore|rc)"
    r"|LICENSE|CODEOWNERS|go\.sum|\.editorconfig|\.gitattributes"
)
_PRODUCT = re.compile(
    r"(?i:node|next|nuxt|vue|react|express|nest|three|d3|chart|angular|ember|alpine|solid|p5|pixi|auth|nextauth|moment"
    r"|day|pdf|video|highlight|socket|discord|ethers|web3|tone|fabric|anime|leaflet|cytoscape|xterm|plotly"
    r"|commander|hls|split|sortable|marked|prism|swiper|passport|backbone|babylon|transformers|(?:react|vue)-[\w-]+)\.js"
    r"|(?:res|resp|response|req|request|r|c|self|this|process|meta|express|console|os|np|pd|json|window|ctx)"
    r"\.(?:json|env|html|xml|lock|sql|conf|cfg|ini|mod)"
    r"|\.(?:test|spec|d)\.\w+|esm\.sh|(?i:llama|whisper)\.cpp|import\.meta\.env"
)
# A pattern, or a name with a hyphen, which no dotted name has.
_UNUSUAL_FILE = re.compile(r"[a-z-]+\.config\.\*|(?:[\w-]*\*[\w*-]*|[a-z]+(?:-[a-z\d]+)+)\.[a-z]{2,4}")
_DOMAINS = ("com", "org", "net", "io", "dev", "ai", "app", "co")
_NO_FOLDER = re.compile(
    r"(?:application|text|image|audio|video|multipart|origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release|refs"
    r"|actions|and|either|net|encoding|next|api|v\d+)/"
    rf"|[\w.-]+\.(?:{'|'.join(_DOMAINS)}|in)/|[A-Z\d/+_-]+$|.*@|[\d./]+$|\w/\w$"
)
# Plan modes write the paths of the machine that they ran on, and some people start a project's paths with a slash.
_ROOT = re.compile(
    r"(?:[A-Za-z]:)?/(?:Users|home)/[^/]+/[^./][^/]*(?=/)|(?:~|[A-Za-z]:|/(?:\w|mnt|work\w*|root))/[^./][^/]*(?=/)"
    r"|(?=/[\w-]+/.*\.\w+$)"
)
_PROJECT = re.compile(rf"(?<![^\s`(])(?:~|[A-Z]:|/Users|/home)(?:[/\\]\w[\w.-]*){{1,8}}?[/\\](?=(?:{_USUAL})[/\\])")
_LINK = re.compile(
    rf"(?P<verb>\b(?i:{CHANGES}|^\W*in) )?\[(?P<words>[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*){{0,3}})\]"
    r"\((?P<target>[^()\s]*(?:\([^()\s]*\)[^()\s]*)*)\)"
)
_HTML = re.compile(r"<!--.{0,200}?-->|</?(?:br|code|b|i|em|strong) ?/?>")
_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_IN_WORD = r"[^\s`,;\"'“”‘’|{}·،\u3000-\u303f\uff00-\uffef—→]"
# Chinese, Japanese and Korean put no space around a path.
_AROUND_PATH = re.compile(
    rf"^[^/]*[{_CJK}][:(]?(?=[A-Za-z.])|(?<=[A-Za-z])[{_CJK}][^/.]*$|(?<=/)[\u3040-\u309f\uac00-\ud7af中下目][^/.]*$"
)
_WORD = re.compile(rf"{_IN_WORD}{{1,200}}?\.[a-z]{{1,6}}(?=[{_CJK}])|(?:{_IN_WORD}|\{{[^\s{{}}]*\}})+")
# Most paths are spelled like this, and need no cleaning.
_PLAIN = re.compile(r"(?:[A-Za-z][\w-]*/)*[A-Za-z][\w-]*\.[a-z]+", re.ASCII)
_MAY_BE_PATH = re.compile(r"[/\\]|\.\w|file|LICENSE")
_LINES = re.compile(
    r"(?:::\w.*|:~?L?\d[\d,:L~+–-]*|#[\w-]+(?:\(\))?|(?<=[a-z])\([^\x00-\x7f]+\)|(?<=\w):[A-Za-z_][\w.]*(?:\(\))?)$"
)


def root_of(plan: list[str]) -> str:
    """The folder at which the plan's absolute paths start, if they agree on one, with its closing slash."""
    roots = {found[0] for line in plan if "/" in line or "\\" in line for found in _PROJECT.finditer(line)}
    return roots.pop() if len(roots) == 1 else ""


def is_file(path: str) -> bool:
    stem, _, extension = (name := path.rpartition("/")[2]).rpartition(".")
    return "*" not in path and bool((stem and extension in _KNOWN) or _NAMED_FILES.fullmatch(name))


def mentions_in(line: str, exists: Callable[[str], bool], is_listed: bool) -> tuple[str, list[tuple[int, int, str]]]:
    """The line without the targets of its links, and the start, end and path of each path in that."""
    if "`" not in line and not _MAY_BE_PATH.search(line):
        return line, []

    def unlinked(link: re.Match[str]) -> str:
        # Editors link to a file of code by its path. A link to a document is for reading, unless the plan says more.
        words, target, verb = link["words"].strip("`"), link["target"], link["verb"] or ""
        if words.endswith(".md") and not (verb or is_listed or target.startswith("file:")):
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
                yield word.start() + word[0].startswith("("), word.end(), _bare(word[0]), False
        if code:
            yield start, end, code, True
        position = end


def _bare(word: str) -> str:
    """A word without the punctuation and emphasis around it."""
    if len(word) > 300 or _PLAIN.fullmatch(word):
        return word
    word = _AROUND_PATH.sub("", word)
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
    """The paths that `{a,b}.py` or `a.c/.h` stands for."""
    if found := re.fullmatch(r"(.*\.)(c|cc|cpp|h|hpp|m)/\.?(c|cpp|h|hpp|m)", word) if len(word) < 300 else None:
        return [found[1] + found[2], found[1] + found[3]]
    found = re.fullmatch(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)", word) if "{" in word else None
    return [found[1] + part.strip() + found[3] for part in found[2].split(",")] if found else [word]


def _path(word: str, is_code: bool, exists: Callable[[str], bool]) -> str:
    """The path that a word is, or nothing."""
    if not 0 < len(word) <= 300 or "://" in word:
        return ""
    if _PLAIN.fullmatch(word):
        return word if _looks_like_path(word, is_code, exists) else ""
    path = _LINES.sub("", word)
    if re.fullmatch(r"(?:[A-Z]:|[\w.-]{2,})(?:\\[\w.*-]+)+(?:\.\w+|\\)", path):
        path = path.replace("\\", "/")
    if root := _ROOT.match(path):
        rests = [path[cut + 1 :] for cut in range(root.end(), len(path) - 1) if path[cut] == "/"]
        # With no home or drive before it, only the whole can be a path of the project.
        rests = rests if root[0] else rests[:1]
        known = [rest for rest in rests if exists(rest.rpartition("/")[0] or rest)]
        path = next(iter(known or [rest for rest in rests if re.match(f"(?:{_USUAL})/", rest)]), "")
    # Formatters take the stars of `**/*.go` for emphasis, and rewrite them.
    path = path.replace("/*_/_", "/**/*")
    # Long paths are written with folders left out.
    path = re.sub(r"(?<=\w)/(?:\.{3}|…)/(?=\w)", "/**/", path)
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
    return path if _looks_like_path(path, is_code, exists) else ""


def _is_name_of_file(name: str, is_code: bool, exists: Callable[[str], bool]) -> bool:
    if _PRODUCT.fullmatch(name) or (not is_code and re.fullmatch(r"\w\.\w", name)):
        return is_code and exists(name)
    if is_file(name.replace("*", "x")):
        return True
    if is_code and _UNUSUAL_FILE.fullmatch(name) and name.rpartition(".")[2] not in _DOMAINS:
        return True
    return (is_code or "." in name) and exists(name)


def _looks_like_path(path: str, is_code: bool, exists: Callable[[str], bool]) -> bool:
    if "/" not in path:
        return _is_name_of_file(path, is_code, exists)
    parts = path.removesuffix("/").split("/")
    stem, _, extension = parts[-1].rpartition(".")
    is_product = any(part[0].isupper() and _PRODUCT.fullmatch(part) for part in parts)
    has_files_inside = any("." in part[1:] and is_file(part) for part in parts[:-1])
    if is_product or has_files_inside or parts[-1].isdigit() or re.match(r"www\.|[\w.-]+\.(?:com|org|io|ai)/", path):
        return exists(path)
    has_extension = stem and re.fullmatch(r"[a-z]{2,7}", extension) and extension not in _DOMAINS
    if is_file(parts[-1].replace("*", "x")) or USUAL_FOLDER.match(path) or (has_extension and (is_code or parts[2:])):
        return True
    if path.endswith("/"):
        is_meant = is_code or re.fullmatch(r"[a-z._][\w./-]*", path, re.ASCII)
        return bool(is_meant and not path.startswith("refs/")) or exists(path)
    # `owner/project`, `text/*` and "read/write" look like folders too, so it takes more.
    has_usual_part = re.search(rf"/(?:{_USUAL})(?:/|$)", path) is not None
    is_likely = bool(_LIKELY_FOLDER.match(path) or has_usual_part or "*" in path or exists(parts[0]))
    if is_code:
        return exists(path) or (is_likely and not _NO_FOLDER.match(path))
    return (
        exists(path)
        or ("*" in path and exists(parts[0]))
        or bool(has_usual_part and parts[2:] and _LIKELY_FOLDER.match(path))
    )
