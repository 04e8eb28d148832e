"""`mindcairn dev` as a user meets it: what it prints, and how it stops and starts again."""

import json
import stat
import subprocess

from tests.support.service import objects


def printed(dev, start):
    [line] = [each for each in dev.output.splitlines() if each.strip().startswith(start)]
    return line


def test_the_printed_curl_line_works_when_pasted(dev):
    pasted = subprocess.run(printed(dev, "curl"), shell=True, capture_output=True, check=True)
    assert json.loads(pasted.stdout)["ok"]
    assert "Redis" in objects(dev.call("default", "recall", text="orion"))
    assert (printed(dev, "URL").split()[1], printed(dev, "Key").split()[1]) == (dev.url, dev.key)
    assert stat.S_IMODE((dev.data / "connection.json").stat().st_mode) == 0o600
