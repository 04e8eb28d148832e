"""An installed copy carries all that `mindcairn dev` needs, and leans on no checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.service import fact, objects

CHECKOUT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def as_wheel(folder):
    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, cwd=CHECKOUT)
    return next(folder.glob("*.whl"))


def as_git_url(folder):
    """A repository of the files as they are now, so that the checkout need not be one."""
    for name in ("layers", "functions"):
        shutil.copytree(CHECKOUT / name, folder / name)
    for file in filter(Path.is_file, CHECKOUT.iterdir()):
        if file.name == ".gitignore" or not file.name.startswith("."):
            shutil.copy(file, folder)
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Copy"]):
        run("git", *settings, *command, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """One for both sources: the second finds the dependencies installed and compiled."""
    folder = tmp_path_factory.mktemp("installed")
    run(UV, "venv", "--python", sys.executable, folder, cwd=folder)
    return folder


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_serves_a_write_and_a_recall(package, environment, start_dev, tmp_path):
    (source := tmp_path / "source").mkdir()
    install = [UV, "pip", "install", "--python", environment, "--reinstall-package", "mindcairn"]
    run(*install, "-c", CHECKOUT / "requirements/dev.txt", package(source), cwd=tmp_path)
    shutil.rmtree(source)
    dev = start_dev(command=environment / "bin/mindcairn")
    dev.call("default", "write", facts=[fact("Orion", "uses", "Redis")])
    assert objects(dev.call("default", "recall", text="orion")) == ["Redis"]
