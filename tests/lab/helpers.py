"""Reading the workbench's HTML, and working its widgets as a browser would."""

import base64
import re
from html import unescape

import ipywidgets as widgets

SHEET = b"name,skill,damage,close,medium,long\n<script>window.hit=1</script>,small arms,2,10,20,30\n"
SHEET += b"$x_{$ $y$,small arms,7,10,20,30\n"
ODD_NAMES = ["<script>window.hit=1</script>", "$x_{$ $y$"]


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def table(html):
    """The words in each cell, by row and then by heading."""
    return {
        words(name): {
            unescape(head): words(cell) for head, cell in re.findall(r'head="(.*?)">(.*?)</td>', cells)
        }
        for name, cells in re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', html)
    }


def within(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from within(child)


def control(root, description):
    return next(each for each in within(root) if getattr(each, "description", None) == description)


def enter(root, values):
    for description, value in values.items():
        control(root, description).value = value


def shown(root, kind):
    return "".join(each.value for each in within(root) if f"sl-{kind}" in each._dom_classes)


def everything(root):
    return "".join(each.value for each in within(root) if isinstance(each, widgets.HTML))


def problems(root):
    return [words(each) for each in re.findall(r'role="alert">(.*?)</p>', everything(root))]


def open_tab(root, name):
    next(each for each in within(root) if "sl-tabs" in each._dom_classes).value = name
    return shown(root, "view")


def downloads(root):
    links = re.findall(r'download="(.*?)" href="data:[^,]*,(.*?)"', everything(root))
    return {name: base64.b64decode(data) for name, data in links}
