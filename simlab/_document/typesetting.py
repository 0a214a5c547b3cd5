"""Running Typst. Content reaches a template as JSON, so no text is ever read as markup."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from heapq import nlargest
from importlib import resources
from pathlib import Path
from types import ModuleType
from typing import Any

from rich.cells import cell_len

from simlab._document.fonts import BUNDLED
from simlab._errors import import_extra

_MEASURED_CELLS = 20
_PROBE = b"#set document(date: datetime(year: 2000, month: 1, day: 1))\n#sys.inputs.text"


def typesetter() -> ModuleType:
    return import_extra("typst", "pdf", "a PDF")


def template(package: str, name: str) -> bytes:
    return (resources.files(package) / "templates" / name).read_bytes()


def longest(cells: Sequence[str]) -> list[str]:
    """The cells by which a template measures a column."""
    return nlargest(_MEASURED_CELLS, dict.fromkeys(cells), key=cell_len)


@contextmanager
def typesetting(
    source: bytes,
    content: Any,
    files: Mapping[str, bytes],
    font_folders: Sequence[Path] = (),
    *,
    installed: bool = False,
) -> Iterator[tuple[Callable[[str, Mapping[str, str]], bytes], set[str]]]:
    """Yield a function from a format and the template's inputs to a file, and the characters with no font.

    The template finds content.json, tables.typ and `files` beside it. `installed` says that it names
    a font of the system's.
    """
    data = json.dumps(content, ensure_ascii=False).encode(errors="replace")
    shared = {
        "tables.typ": template("simlab._document", "tables.typ"),
        f"fonts/{BUNDLED.name}": BUNDLED.read_bytes(),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {**files, **shared, "content.json": data, "main.typ": source}.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(text)
        fonts, missing = _fonts_for(data.decode(), font_folders, Path(folder, "fonts"), installed)
        compiler = typesetter().Compiler(str(Path(folder, "main.typ")), root=folder, font_paths=fonts)
        yield lambda format, inputs: compiler.compile(format=format, sys_inputs=dict(inputs)), missing


def _fonts_for(text: str, own: Sequence[Path], spare: Path, installed: bool) -> tuple[Any, set[str]]:
    """The fewest fonts that will do, and the characters that none has.

    Left out unless needed, the system's fonts cannot make one computer's PDF differ from another's.
    """
    missing = sorted(character for character in set(text) if not character.isascii())
    for system, folders in ((installed, [*own]), (installed, [*own, spare]), (True, [*own, spare])):
        fonts = typesetter().Fonts(include_system_fonts=system, font_paths=folders)
        if not (missing := _without_glyphs(missing, fonts)):
            break
    return fonts, set(missing)


def _without_glyphs(characters: Sequence[str], fonts: Any) -> list[str]:
    """Typst prints a box in silence, but refuses to write one into an archival PDF."""
    typst, inputs = typesetter(), {"text": " ".join(characters)}
    try:
        typst.compile(_PROBE, font_paths=fonts, sys_inputs=inputs, pdf_standards=["a-2b"])
    except typst.TypstError:
        if len(characters) < 2:
            return list(characters)
        half = len(characters) // 2
        return _without_glyphs(characters[:half], fonts) + _without_glyphs(characters[half:], fonts)
    return []
