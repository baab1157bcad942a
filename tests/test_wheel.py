import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_a_wheel_finds_its_templates_outside_the_checkout(project, tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    assert (installed / "board/py.typed").exists()
    with open(installed / "board/templates/BOARD_TEMPLATE.md", "a") as template:
        template.write("\nFrom the wheel.\n")
    subprocess.run([sys.executable, "-m", "board", "init", "--board", project.file], cwd=installed, check=True)
    assert "From the wheel." in project.text
    assert {path.name for path in (ROOT / "templates").rglob("*")} <= {path.name for path in installed.rglob("*")}
