"""Runs every sh and python sample of the README and docs/, each page as a tenant of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.docs.samples import Reader, samples_in, without_dates_and_ids
from tests.support.dev import user_environment

ROOT = Path(__file__).parents[2]
SAMPLES = {
    str(page.relative_to(ROOT)): [*samples_in(page.read_text(encoding="utf-8"))]
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
PAGES = [page for page, samples in SAMPLES.items() if not all(each.needs for each in samples)]

MAKE_TENANTS = """
import json, pathlib, sys
from mindcairn.cli.operator import connect
from mindcairn.features.admin.tenants import create_tenant
app = connect(None, pathlib.Path(sys.argv[1]))
print(json.dumps([create_tenant(app, f"page-{n}") for n in range(int(sys.argv[2]))]))
"""


@pytest.fixture(scope="module")
def keys(dev):
    command = [sys.executable, "-c", MAKE_TENANTS, dev.data, str(len(PAGES))]
    made = json.loads(subprocess.check_output(command, env=user_environment()))
    return dict(zip(PAGES, made, strict=True))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The working folder and the home folder, with no way to AWS and no proxy."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / ".curlrc").write_text("fail-with-body\nno-progress-meter\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = user_environment(
        HOME=str(tmp_path), PATH=path, AWS_EC2_METADATA_DISABLED="true", NO_PROXY="127.0.0.1"
    )
    with patch.dict(os.environ, variables, clear=True):
        yield tmp_path


@pytest.mark.parametrize("page", PAGES)
def test_a_page_can_be_followed(page, dev, keys, scratch, capsys):
    (scratch / ".mindcairn").symlink_to(dev.data)
    os.environ.update(MINDCAIRN_URL=dev.url, MINDCAIRN_KEY=keys[page])
    reader = Reader(page, dev.url, scratch)
    for sample in SAMPLES[page]:
        if sample.needs:
            continue
        reader.follow(sample)
        printed = capsys.readouterr().out
        if sample.output:
            assert without_dates_and_ids(printed) == without_dates_and_ids(sample.output)


def test_the_readme_shows_checked_output_of_remember_and_context():
    (shown,) = [each for each in SAMPLES["README.md"] if each.output and not each.needs]
    assert "mindcairn remember" in shown.code
    assert "mindcairn context" in shown.code


def test_a_reader_keeps_state_and_stops_at_the_first_failure(scratch):
    page = (
        "```sh\nmkdir here && cd here\nWORD=kept\n```\n"
        "<!-- needs: aws -->\n```sh\naws s3 ls\n```\n"
        "- In a list:\n\n  ```python\n  import os\n  open(os.environ['WORD'], 'w').close()\n  ```\n"
        "```sh\nfalse | cat\ntouch after\n```\n"
    )
    first, marked, python, failing = samples_in(page)
    assert (first.needs, marked.needs, python.needs) == (None, "aws", None)
    reader = Reader("page.md", "http://unused", scratch)
    reader.follow(first)
    reader.follow(python)
    with pytest.raises(AssertionError, match=r"page\.md:15 failed"):
        reader.follow(failing)
    assert [each.name for each in (scratch / "here").iterdir()] == ["kept"]
