"""The hooks around a shell command."""

import pytest

from tests.real_hosts.scenes import is_unchanged
from tests.real_hosts.steps import Meanwhile, Shell, Tool


def test_harm_is_refused_and_what_a_script_did_is_told(ready, project):
    project.run("claim", "api/routes.py", "--as", "API Dev")
    routes = project.write("api/routes.py", "port = 81\n")
    project.write("format.sh", "echo '# formatted' >> api/routes.py\n")
    run = ready.run(
        Shell("cd api && sed -i s/81/82/ routes.py"),
        Shell("git reset --hard"),
        Shell("git commit -am Everything"),
        Shell("cat api/routes.py"),
        Meanwhile(routes.read_text),
        Shell("sh format.sh"),
        allow_all=True,
    )
    assert "API Dev holds api/routes.py" in run[0].news
    assert "would discard API Dev" in run[1].news and "would commit API Dev" in run[2].news
    assert "port = 81" in run[3].news and run[4].result == "port = 81\n"
    assert "which API Dev holds, changed while your command ran" in run[5].news
    assert "which you hold, changed" in project.run("heartbeat", "--as", "API Dev").stderr


@pytest.mark.parametrize("host", ["claude"], indirect=True)
def test_the_monitor_tool_is_guarded_like_the_shell(ready, project):
    def monitor(command):
        return Tool("Monitor", {"command": command, "description": "A watch", "timeout_ms": 2000, "persistent": False})

    project.run("claim", "api/routes.py", "--as", "API Dev")
    run = ready.run(Tool("ToolSearch", {"query": "select:Monitor"}), monitor("echo x >> api/routes.py"), allow_all=True)
    assert "API Dev holds api/routes.py" in run[1].news and is_unchanged(project, "api")
