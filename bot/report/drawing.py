"""Elements and charts. The page is built as a tree and never from strings, so learned text cannot become markup."""

from collections.abc import Callable, Sequence
from xml.etree.ElementTree import Element

from brain.inspection.findings import Fork

ROW = 22
"""The height of a dendrogram's leaf, in pixels. The style sheet has it too."""


def tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    """`class_="x"` and `aria_label="y"` become the attributes `class` and `aria-label`."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()})
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def line_chart(title: str, points: Sequence[tuple[float, int]], label: Callable[[float], str]) -> Element:
    """A rising curve. Its labels are outside the drawing, which can then stretch to any width."""
    first, last, top = points[0][0], points[-1][0], max(points[-1][1], 1)
    path = " ".join(f"{100 * (x - first) / (last - first):.2f},{100 - 100 * y / top:.2f}" for x, y in points)
    drawing = tag(
        "svg",
        tag("polygon", points=f"0,100 {path} 100,100"),
        tag("polyline", points=path),
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        role="img",
        aria_label=f"{title}: {points[-1][1]:,} by {label(last)}",
    )
    caption = tag("figcaption", tag("span", title), tag("b", f"{points[-1][1]:,}"))
    axis = tag("div", tag("span", label(first)), tag("span", label(last)), class_="axis")
    return tag("figure", caption, drawing, axis, class_="chart card")


def dendrogram(root: Fork | str) -> Element:
    """Leaves down the right, one to a row. The farther left two branches meet, the later they were merged."""
    leaves: list[Element] = []
    paths: list[Element] = []
    tallest = max(root.height, 1e-6) if isinstance(root, Fork) else 1

    def draw(node: Fork | str) -> tuple[float, float]:
        if isinstance(node, str):
            leaves.append(tag("li", tag("bdi", node)))
            return 100, ROW * (len(leaves) - 0.5)
        (x1, y1), (x2, y2) = draw(node.left), draw(node.right)
        x = 96 - 94 * node.height / tallest
        paths.append(tag("path", d=f"M{x1:.1f} {y1}H{x:.1f}V{y2}H{x2:.1f}", class_="strong" if node.strong else "weak"))
        return x, (y1 + y2) / 2

    draw(root)
    height = ROW * len(leaves)
    lines = tag(
        "svg", *paths, viewBox=f"0 0 100 {height}", height=height, preserveAspectRatio="none", aria_hidden="true"
    )
    return tag("div", lines, tag("ul", *leaves), class_="tree card")
