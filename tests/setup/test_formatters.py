def test_markdownlint_cli2_gets_settings_if_it_has_none(project):
    project.write("package.json", '{"devDependencies": {"markdownlint-cli2": "1"}}')
    project.run("setup", "claude")
    assert ".agent/**" in (project.root / ".markdownlint-cli2.jsonc").read_text()
