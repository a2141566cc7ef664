"""Draws the everyday kernels' speed over Kokkos as SVG, from each compiler's ratio for each kernel."""

import math
from xml.etree.ElementTree import Element, SubElement, indent, tostring

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
LEFT, TOP, WIDTH, LINE = 170, 58, 480, 15


def drawing(runs: dict[str, dict[str, float]]) -> str:
    first = next(iter(runs.values()))
    kernels = sorted(first, key=first.__getitem__, reverse=True)
    powers = [math.log2(ratio) for run in runs.values() for ratio in run.values()]
    low, high = min(math.floor(min(powers)), -1), max(math.ceil(max(powers)), 1)
    bottom = TOP + LINE * len(kernels)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {LEFT + WIDTH + 30} {bottom + 24}")
    svg.set("style", "font: 11px sans-serif")

    def add(tag: str, text: str = "", **values: object) -> None:
        SubElement(svg, tag, {key.replace("_", "-"): str(value) for key, value in values.items()}).text = text

    def x_of(ratio: float) -> int:
        return round(LEFT + WIDTH * (math.log2(ratio) - low) / (high - low))

    add("rect", width="100%", height="100%", fill="white")
    add("text", "Speed over Kokkos: to the right of 1, weft is faster", x=LEFT, y=18, font_size=14)
    for tick in (2.0**power for power in range(low, high + 1)):
        add("path", d=f"M{x_of(tick)} {TOP - 10}V{bottom}", stroke="black" if tick == 1 else "#ccc")
        add("text", f"{tick:g}", x=x_of(tick), y=bottom + 14, text_anchor="middle")
    for line, kernel in enumerate(kernels):
        add("text", kernel, x=LEFT - 10, y=TOP + LINE * line + 4, text_anchor="end")
        add("path", d=f"M{LEFT} {TOP + LINE * line}h{WIDTH}", stroke="#eee")
    for number, (name, run) in enumerate(runs.items()):
        colour = COLOURS[number % len(COLOURS)]
        add("text", f"● {name}", x=LEFT + 90 * number, y=36, fill=colour)
        for line, kernel in enumerate(kernels):
            if kernel in run:
                add("circle", cx=x_of(run[kernel]), cy=TOP + LINE * line, r=4, fill=colour, fill_opacity=0.8)
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"
