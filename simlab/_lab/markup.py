"""Pieces of HTML. Every text passes through `text`, so users' words stay words."""

import base64
import html
from collections.abc import Iterable, Sequence

from simlab._output.cells import printable


def text(words: str) -> str:
    return html.escape(printable(words))


def tagged(tag: str, words: str, kind: str = "") -> str:
    return f'<{tag} class="sl-{kind}">{text(words)}</{tag}>' if kind else f"<{tag}>{text(words)}</{tag}>"


def notes(lines: Iterable[str]) -> str:
    return "".join(tagged("p", line, "note") for line in lines)


def problem(message: str) -> str:
    return f'<p class="sl-problem" role="alert">{text(message)}</p>' if message else ""


def table(heads: Sequence[str], rows: Iterable[tuple[str, Sequence[str]]], *, cards: bool = True) -> str:
    """Each row is its name, and its cells as HTML. With `cards`, a narrow screen folds each row."""
    head, body = "".join(f'<th scope="col">{text(each)}</th>' for each in heads), ""
    for name, cells in rows:
        own = (
            f'<td data-head="{text(each)}">{cell}</td>' for each, cell in zip(heads[1:], cells, strict=True)
        )
        body += f'<tr><th scope="row">{text(name)}</th>{"".join(own)}</tr>'
    classes = "sl-scroll sl-cards" if cards else "sl-scroll"
    return f'<div class="{classes}"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def figure(svg: bytes, caption: str, size: str, alt: str) -> str:
    image = f'<div class="sl-scroll"><img alt="{text(alt)}" src="{_data(svg, "image/svg+xml")}"></div>'
    return f'<figure class="sl-{size}">{tagged("figcaption", caption)}{image}</figure>'


def download(words: str, name: str, content: bytes, media_type: str) -> str:
    """The file is inside the link, which so works under any Jupyter server."""
    address = _data(content, media_type)
    return f'<a class="sl-download" download="{text(name)}" href="{address}">{text(words)}</a>'


def _data(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
