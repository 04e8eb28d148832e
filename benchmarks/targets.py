"""Draws the chart of docs/performance.md from its table: `python -m benchmarks.targets`."""

import re
from pathlib import Path

from benchmarks.charts import bar_chart

_DOCS = Path(__file__).parent.parent / "docs"
_ROW = re.compile(r"^\| (.+) \| ([\d.]+)[^|]* \| ([\d.]+)[^|]* \| `\w+` \|$", re.MULTILINE)


def main() -> None:
    rows = _ROW.findall((_DOCS / "performance.md").read_text(encoding="utf-8"))
    shares = {what.replace("`", ""): float(got) / float(target) for what, got, target in rows}
    met = [what for what, share in shares.items() if share <= 1]
    title = "Each figure as a share of its target; over 1 is a miss"
    bar_chart(_DOCS / "images/targets.svg", title, shares, highlighted=met, digits=2)


if __name__ == "__main__":
    main()
