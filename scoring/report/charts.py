"""Small charts as inline SVG. Series differ by dash as well as by colour."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from scoring.evaluation.intervals import Estimate

_WIDTH, _HEIGHT = 320, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 306, 10, 208
_BAR_WIDTH = 180


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    form: str = "g"

    def ticks(self) -> list[float]:
        """Up to six round values."""
        rough = (self.high - self.low) / 5
        unit = 10 ** np.floor(np.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough * 0.999)
        first, last = np.ceil(self.low / step - 1e-9), np.floor(self.high / step + 1e-9)
        return [round(step * k, 10) + 0.0 for k in np.arange(first, last + 1)]

    def place(self, values: ArrayLike, start: float, end: float) -> np.ndarray:
        share = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return start + share * (end - start)


@dataclass(frozen=True)
class Trace:
    """`style` is a class in the page's style sheet: main, other, guide or dots."""

    label: str
    style: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike = ()
    high: ArrayLike = ()


@dataclass(frozen=True)
class SvgChart:
    title: str
    svg: Markup
    legend: list[tuple[str, str]]


def chart(title: str, x: Axis, y: Axis, series: Sequence[Trace]) -> SvgChart:
    parts = [*_axes(x, y)]
    # A nested picture cuts off whatever leaves the axes.
    box = f"{_LEFT} {_TOP - 4} {_RIGHT - _LEFT + 4} {_BOTTOM - _TOP + 4}"
    parts.append(
        Markup('<svg x="{}" y="{}" width="{}" height="{}" viewBox="{}">').format(*box.split(), box)
    )
    for each in series:
        parts += _marks(each, x, y)
    svg = Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg></svg>').format(
        _WIDTH, _HEIGHT, title, Markup().join(parts)
    )
    return SvgChart(title, svg, [(each.label, each.style) for each in series if each.label])


def _axes(x: Axis, y: Axis) -> Iterable[Markup]:
    text = Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>')
    for tick in x.ticks():
        at = float(x.place(tick, _LEFT, _RIGHT))
        yield _line("grid", [(at, _TOP), (at, _BOTTOM)])
        yield text.format(at, _BOTTOM + 15, "middle", format(tick, x.form))
    for tick in y.ticks():
        at = float(y.place(tick, _BOTTOM, _TOP))
        yield _line("grid", [(_LEFT, at), (_RIGHT, at)])
        yield text.format(_LEFT - 5, at + 4, "end", format(tick, y.form))
    yield text.format((_LEFT + _RIGHT) / 2, _BOTTOM + 34, "middle", x.label)
    upright = text.format(-(_TOP + _BOTTOM) / 2, 11, "middle", y.label)
    yield Markup('<g transform="rotate(-90)">{}</g>').format(upright)


def _marks(series: Trace, x: Axis, y: Axis) -> Iterable[Markup]:
    across = x.place(series.x, _LEFT, _RIGHT)
    up, low, high = (y.place(each, _BOTTOM, _TOP) for each in (series.y, series.low, series.high))
    if series.style == "dots":
        for i in np.flatnonzero(np.isfinite(up)):
            yield _line("whisker", [(across[i], low[i]), (across[i], high[i])])
            yield _dot(across[i], up[i])
        return
    for is_known, run in groupby(zip(across, up, strict=True), lambda at: np.isfinite(at).all()):
        if is_known:
            yield _line(series.style, run)


def interval_bar(estimate: Estimate | None, axis: Axis, reference: float) -> Markup:
    """One row of a forest plot, for a table's cell."""
    if estimate is None:
        return Markup()
    figures = (estimate.value, estimate.low, estimate.high, reference)
    at, low, high, guide = np.clip(axis.place(figures, 4, _BAR_WIDTH - 4), 4, _BAR_WIDTH - 4)
    marks = _line("guide", [(guide, 0), (guide, 18)]) + _dot(at, 9)
    if np.isfinite(low):
        marks += _line("whisker", [(low, 9), (high, 9)])
    svg = Markup('<svg class="bar" viewBox="0 0 {} 18" aria-hidden="true">{}</svg>')
    return svg.format(_BAR_WIDTH, marks)


def _line(style: str, points: Iterable[tuple[float, float]]) -> Markup:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return Markup('<polyline class="{}" points="{}"/>').format(style, path)


def _dot(x: float, y: float) -> Markup:
    return Markup('<circle cx="{:.1f}" cy="{:.1f}" r="3"/>').format(x, y)
