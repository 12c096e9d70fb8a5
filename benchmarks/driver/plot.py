"""The ratios of measured tables as an SVG bar chart, on a logarithmic axis."""

import math
from html import escape

from driver.markdown import figure
from driver.results import MeasuredTable

WIDTH, AXIS_LEFT, AXIS_RIGHT, TOP, LINE = 900, 400, 840, 56, 18
TICKS = (0.25, 0.5, 1, 2, 5, 10, 20, 50, 100)
FASTER, SLOWER, INK, GRID = "#2a7ab0", "#c8553d", "#222", "#ddd"


def x_of(ratio: float) -> float:
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(AXIS_LEFT + (AXIS_RIGHT - AXIS_LEFT) * min(1, max(0, share)), 1)


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(content)}</text>'


def bar(y: int, label: str, ratio: float, goal: float | None) -> list[str]:
    left, right = sorted((x_of(1), x_of(ratio)))
    colour = FASTER if ratio >= 1 else SLOWER
    shapes = [
        text(AXIS_LEFT - 8, y, label, 'text-anchor="end"'),
        f'<path d="M{left} {y - 4}H{right}" stroke="{colour}" stroke-width="12"/>',
        text(max(right, x_of(goal or 1)) + 5, y, f"{figure(ratio)}x"),
    ]
    if goal is not None:
        shapes.append(f'<path d="M{x_of(goal)} {y - 12}v16" stroke="{INK}" stroke-width="2"/>')
    return shapes


def render(tables: list[MeasuredTable]) -> str:
    shapes, y = [], TOP
    for table in tables:
        y += LINE
        shapes.append(text(8, y, table.title, 'font-weight="bold"'))
        for row in table.rows:
            if (ratio := table.ratio(row)) is not None:
                y += LINE
                shapes += bar(y, row.label, ratio, row.goal)
        y += LINE // 2
    axis = [text(8, 20, "The best peer's time over Transom's. A black mark is the goal.")]
    for tick in TICKS:
        axis.append(f'<path d="M{x_of(tick)} {TOP}V{y}" stroke="{INK if tick == 1 else GRID}"/>')
        axis.append(text(x_of(tick), TOP - 6, f"{tick}x", 'text-anchor="middle"'))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + LINE}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    background = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([opening, background, *axis, *shapes, "</svg>\n"])
