"""A bar chart as SVG, legible on a light page and on a dark one."""

from collections.abc import Collection, Mapping
from html import escape
from pathlib import Path

_ROW, _LABELS, _BARS = 26, 250, 380
_INK, _BLUE, _GREY = "#7d8590", "#2f81f7", "#9aa4af"


def bar_chart(
    path: Path,
    title: str,
    values: Mapping[str, float],
    *,
    highlighted: Collection[str],
    digits: int = 3,
) -> None:
    scale = _BARS / max(values.values())
    parts = [f'<text x="0" y="16" font-weight="600">{escape(title)}</text>']
    for row, (label, value) in enumerate(values.items(), 1):
        y, width = row * _ROW + 6, value * scale
        colour = _BLUE if label in highlighted else _GREY
        parts += [
            f'<text x="{_LABELS - 8}" y="{y + 14}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{_LABELS}" y="{y}" width="{width:.1f}" height="18" rx="2" fill="{colour}"/>',
            f'<text x="{_LABELS + width + 6:.1f}" y="{y + 14}">{value:.{digits}f}</text>',
        ]
    size = f'width="{_LABELS + _BARS + 60}" height="{(len(values) + 1) * _ROW + 8}"'
    style = f'font-family="sans-serif" font-size="13" fill="{_INK}"'
    body = "\n".join(parts)
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>\n{body}\n</svg>\n')
