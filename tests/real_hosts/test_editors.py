"""Sessions that an editor starts are guarded, or are told that they are not."""

import pytest

from tests.real_hosts.scenes import authors, holders, is_unchanged, name_in, post_to_agent
from tests.real_hosts.steps import Edit, Read, Shell


@pytest.mark.parametrize("host", ["opencode"], indirect=True)
def test_opencode_is_guarded_once(ready, project):
    ready.board("setup", "opencode", "--user")
    project.run("claim", "api/routes.py", "--as", "API Dev")
    run = ready.editor().run(Edit("api/routes.py", "80", "8080"), post_to_agent(project, "News."), Read("web/page.py"))
    assert "API Dev" in run[0].news and is_unchanged(project, "api")
    assert run.first_request.count("Your name on it") == run.text.count("News.") == 1


@pytest.mark.parametrize("host", ["gemini"], indirect=True)
def test_gemini_is_told_that_it_is_not_guarded_and_how_to_do_without(ready, project):
    project.write("notes.txt", "From a file.")
    editor = ready.editor()
    run = editor.run(lambda so_far: Shell(f"board claim docs/ --as {name_in(so_far.first_request)}"))
    name = name_in(run.first_request)
    assert "this session is not guarded" in run.first_request and "Tell your user" in run.first_request
    assert "file is refused" not in run.first_request and f"--as {name}" in run.first_request
    assert holders(project) == {"docs/": name} and editor.asked == []

    plain = ["'Only $5 for a follow-up.'", "'Try --json' --json", '"Try --json"']
    editor.run(*(Shell(f"board post status --as {name} {text}") for text in plain))
    assert editor.asked == [] and authors(project)["Only $5 for a follow-up."] == name
    hidden = ['"$HOME"', "--body-'file' notes.txt", '--body-"file" notes.txt', "--body-\\\nfile notes.txt"]
    editor.run(*(Shell(f"board post status --as {name} {text}") for text in hidden))
    assert len(editor.asked) == len(hidden)
