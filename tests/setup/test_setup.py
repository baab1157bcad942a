import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from board.hosts.registry import NAMES as HOSTS
from board.setup import jsonc, run
from tests.agents.simulated import Agent
from tests.support import IS_WINDOWS, SCRIPTS, needs_posix

HOOK_COMMAND = "board-hook claude $PPID ; exit 0"
SETTINGS = """\
// Team settings
{
    "permissions": {"allow": ["Bash(ls //*)", "é"]}, /* keep */
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]} // ours
        ]
    },
    "big": 1.50e3 // last
}
"""
CONFIG = '# Mine\nmodel = "o5" # fast\n\n[mcp_servers.docs]\ncommand = "docs"\n# The end\n'
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip().encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1).encode(),
}


@pytest.fixture(autouse=True)
def no_hosts_on_the_path(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    needed = [path for path in map(shutil.which, ("git", "sh", "cmd")) if path]
    if IS_WINDOWS:
        folders = [os.path.dirname(path) for path in needed]
    else:
        folders = [str(tmp_path / "bin")]
        for path in needed:
            (tmp_path / "bin" / os.path.basename(path)).symlink_to(path)
    monkeypatch.setenv("PATH", os.pathsep.join([str(SCRIPTS), *folders]))


def tree(project):
    paths = (path.relative_to(project.root) for path in project.root.rglob("*"))
    kept = (path for path in paths if path.parts[0] not in (".git", ".agent"))
    return {path.as_posix(): (project.root / path).is_file() and (project.root / path).read_bytes() for path in kept}


def install(project, *hosts):
    return run.install(project.context(), hosts, is_dry=False)


def remove(project, *hosts):
    return run.remove(project.context(), hosts, is_dry=False)


def test_setup_installs_everything_once_and_remove_takes_it_out(project):
    dry = project.run("setup", *HOSTS, "--dry-run").stdout
    assert os.listdir(project.root) == [".git"]
    said = project.run("setup", *HOSTS).stdout
    assert said == dry.replace("would add", "added")
    installed = tree(project)
    assert {name for name, content in installed.items() if content} == {
        *(".claude/settings.json", ".mcp.json", ".claude/skills/board/SKILL.md", "CLAUDE.md", "AGENTS.md"),
        *(".codex/hooks.json", ".codex/config.toml", ".codex/rules/board.rules", ".agents/skills/board/SKILL.md"),
        *(".gemini/settings.json", ".gemini/board-policy.toml", "GEMINI.md"),
        *(".github/hooks/board.json", ".github/hooks/board-allow.json", ".github/extensions/board/extension.mjs"),
        *(".opencode/plugins/board.js", ".opencode/plugins/board-allow.js", "opencode.json"),
    }
    folder = json.dumps(str(project.file.parent))
    for to_do in ("/hooks", f'"allowWrite": [{folder}]', f"sandbox_workspace_write.writable_roots = [{folder}]"):
        assert to_do in said
    assert project.run("setup").stdout.startswith("Nothing to change.")
    assert "would remove" in project.run("setup", "--remove", "--dry-run").stdout
    assert tree(project) == installed
    project.run("setup", "--remove")
    assert tree(project) == {}
    assert project.file.exists()


@pytest.mark.parametrize(
    ("host", "name", "event"),
    [
        ("claude", ".claude/settings.json", "PreToolUse"),
        ("codex", ".codex/hooks.json", "PreToolUse"),
        # On Windows, Gemini runs its hooks in PowerShell and not in cmd.
        pytest.param("gemini", ".gemini/settings.json", "BeforeTool", marks=needs_posix),
    ],
)
def test_installed_command_guards_edits(host, name, event, project):
    install(project, host)
    project.board("Bo").claim("a.py")
    hooks = json.loads((project.root / name).read_text())["hooks"]
    [group], session = hooks[event], Agent(host, project.root, "s1")
    payload = session.payload("PreToolUse", **session.edit_call("a.py"))
    assert payload["tool_name"] in group["matcher"].split("|")
    assert group["hooks"][0]["timeout"] == (30_000 if host == "gemini" else 30)
    out = subprocess.check_output(group["hooks"][0]["command"], shell=True, input=json.dumps(payload), text=True)
    assert "Bo holds a.py" in out


@needs_posix
def test_gemini_is_not_blocked_where_the_tool_is_missing(project):
    install(project, "gemini")
    [group] = json.loads((project.root / ".gemini/settings.json").read_text())["hooks"]["BeforeTool"]
    assert (
        subprocess.run(group["hooks"][0]["command"], shell=True, env={"PATH": "/"}, capture_output=True).returncode == 0
    )


def test_hosts_are_detected(project):
    assert "No coding agent was found" in install(project).to_do[0]
    project.write("GEMINI.md", "Be brief.\n")
    (Path.home() / ".codex").mkdir()
    assert install(project).targets == ["codex", "gemini"]


def test_unknown_host_writes_nothing(project):
    assert "Did you mean claude?" in project.run("setup", "claud", code=2).stderr
    assert os.listdir(project.root) == [".git"]


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_users_files_keep_every_byte(saved_as, project):
    texts = {".claude/settings.json": SETTINGS, ".gemini/settings.json": SETTINGS, ".codex/config.toml": CONFIG}
    texts |= {"AGENTS.md": "# Rules\n\nBe brief.\n", "CLAUDE.md": "Be kind.\nVery.\n", ".prettierignore": "dist\nout\n"}
    texts |= {".mcp.json": '{"mcpServers": {"docs": {"command": "docs"}}}\n'}
    for name, text in texts.items():
        project.write(name, SAVED_AS[saved_as](text))
    before = tree(project)
    assert install(project, *HOSTS).is_complete
    after = tree(project)
    for name in texts:
        remaining = iter(after[name])
        assert after[name] != before[name]
        assert all(byte in remaining for byte in before[name])
        assert saved_as != "windows" or b"\n" not in after[name].replace(b"\r\n", b"")
    hooks = jsonc.load(after[".claude/settings.json"].decode("utf-8-sig"))["hooks"]
    assert [group["hooks"][0]["command"] for group in hooks["PreToolUse"]] == ["audit", HOOK_COMMAND]
    assert list(tomllib.loads(after[".codex/config.toml"].decode("utf-8-sig"))["mcp_servers"]) == ["docs", "board"]
    assert {outcome.action for outcome in install(project, *HOSTS).outcomes} == {"unchanged"}
    remove(project)
    assert tree(project) == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{\n"a": 1,\n}', "line"),
        (".claude/settings.json", "[]", "no JSON object"),
        (".claude/settings.json", '{"hooks": {"Stop": "x"}}', "hooks.Stop is not a list"),
        (".claude/settings.json", "{}".encode("utf-16"), "UTF-16"),
        (".mcp.json", '{"mcpServers": {"board": {"command": "kanban"}}}', "another MCP server"),
        (".codex/config.toml", "model = ", "not TOML"),
        (".claude/skills/board/SKILL.md", "---\nname: board\n---\nChess.", "another skill"),
        ("AGENTS.md", "<!-- board:begin -->\nMy own words.\n", "not one pair"),
    ],
)
def test_file_that_cannot_be_merged_is_left_alone(name, content, cause, project):
    before = project.write(name, content).read_bytes()
    [skipped] = [outcome for outcome in install(project, *HOSTS).outcomes if outcome.problem]
    assert skipped.path == name
    assert cause in skipped.problem
    assert (project.root / ".gemini/settings.json").exists()
    remove(project)
    assert (project.root / name).read_bytes() == before


def test_file_left_alone_is_named_with_exit_code_1(project):
    project.write(".mcp.json", "{")
    assert ".mcp.json: left alone: line 1" in project.run("setup", "claude", code=1).stdout


def test_adjusted_hook_is_kept_and_a_narrowed_one_is_mended(project):
    install(project, "claude")
    path = project.root / ".claude/settings.json"
    adjusted = path.read_text().replace("board-hook", "uv run board-hook")
    path.write_text(adjusted)
    install(project, "claude")
    assert path.read_text() == adjusted
    path.write_text(adjusted.replace("Edit|Write|", "Edit|"))
    install(project, "claude")
    [group] = json.loads(path.read_text())["hooks"]["PreToolUse"]
    assert "Write" in group["matcher"]


def test_inline_toml_table_and_a_comment_below_ours(project):
    inline = project.write(".codex/config.toml", 'mcp_servers = { docs = { command = "docs" } } # mine\n')
    install(project, "codex")
    assert tomllib.loads(inline.read_text())["mcp_servers"]["board"]["args"] == ["mcp"]
    remove(project)
    assert tomllib.loads(inline.read_text()) == {"mcp_servers": {"docs": {"command": "docs"}}}
    inline.unlink()
    install(project, "codex")
    inline.write_text(inline.read_text() + "# About tui\n[tui]\n")
    remove(project)
    assert inline.read_text() == "# About tui\n[tui]\n"


def test_removing_one_host_keeps_what_another_reads(project):
    install(project, "codex")
    alone = tree(project)
    install(project, "claude", "gemini")
    remove(project, "claude", "gemini")
    assert tree(project) == alone


@needs_posix
def test_instructions_go_where_each_host_reads(project):
    project.write(".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}}')
    override, agents = project.write("AGENTS.override.md", "Mine.\n"), project.write("AGENTS.md", "Rules.\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    install(project, *HOSTS)
    assert agents.read_text().count("board:begin") == override.read_text().count("board:begin") == 1
    assert (project.root / "CLAUDE.md").is_symlink()
    assert not (project.root / "GEMINI.md").exists()


def test_formatters_are_told_to_skip_the_board(project):
    project.write("package.json", '{"devDependencies": {"prettier": "3"}}')
    project.write(".markdownlint.json", "{}")
    project.write("dprint.json", '{"excludes": ["dist"]}')
    project.write(".pre-commit-config.yaml", "repos:\n- repo: https://github.com/hukkin/mdformat\n")
    project.write(".mdformat.toml", "wrap = 80\n")
    before, report, after = tree(project), install(project, "codex"), tree(project)
    assert b"\n.agent/\n" in after[".prettierignore"]
    assert b"\n.agent/\n" in after[".markdownlintignore"]
    assert json.loads(after["dprint.json"]) == {"excludes": ["dist", ".agent/**"]}
    assert b"\nexclude: ^\\.agent/\n" in after[".pre-commit-config.yaml"]
    assert any(".mdformat.toml" in step for step in report.to_do)
    remove(project)
    assert tree(project) == before
