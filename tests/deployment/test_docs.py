import re

from mindcairn.local.template import Template, stack_folder

ROOT = stack_folder()


def first_column(page, heading):
    """The names in the first column of the tables in one section of a page."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (.+?) \|", section, re.MULTILINE)
    return sorted(re.findall(r"`(\w+)`", " ".join(cells)))


def test_every_alarm_has_a_remedy():
    names = [
        alarm["AlarmName"]["Fn::Sub"].rpartition("-")[2]
        for template in (Template(), Template(ROOT / "infra/monitoring.yaml"))
        for alarm in template.resources("AWS::CloudWatch::Alarm").values()
    ]
    assert first_column("operating.md", "Alarms") == sorted(names)


def test_every_parameter_is_explained():
    assert first_column("deploying.md", "Parameters") == sorted(Template().document["Parameters"])
