"""Reading output back with other people's parsers."""

from markdown_it import MarkdownIt

AWKWARD = [
    "=1+1",
    "<script>alert(1)</script>",
    "$x_{$",
    "#let",
    "a|b",
    "[bold]x",
    "+2 sword",
    "-x",
    "@SUM(A1)",
    "'quoted",
    "{=1+1}",
    "<r>x</r>",
    "http://example.com",
    "*a* _b_ `c` ~~d~~ &amp; \\",
    "![x](y)",
    'say "a", b',
    "火縄銃",
]


def markdown_runs(text):
    """Each run of inline Markdown as its text and the kinds of markup in it."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    return [
        (
            "".join(child.content for child in token.children),
            {child.type for child in token.children} - {"text"},
        )
        for token in tokens
        if token.type == "inline"
    ]
