"""Reading users' text and TOML files, however their editor saved them."""

import codecs
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from simlab import _limits as limits
from simlab._errors import StudyError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_bytes(path: Path, limit: limits.Limit) -> bytes:
    try:
        if path.is_dir():
            raise StudyError("this is a folder; name a file")
        limit.check(path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(limit.most + 1)  # a pipe has no size to check beforehand
    except FileNotFoundError:
        raise StudyError("no such file; check its name and folder") from None
    except OSError as error:
        raise StudyError(f"cannot read the file: {error.strerror}") from None
    except StudyError:
        raise
    except ValueError:
        raise StudyError("this is not a valid file name") from None
    limit.check(len(content))
    return content


def decoded(content: bytes) -> str:
    """By byte-order mark, else UTF-8, else cp1252: statistical guessers garble short files."""
    marked = [encoding for mark, encoding in _MARKS.items() if content.startswith(mark)][:1]
    if not marked and len(content) > 1 and content[:2].count(0) == 1:
        marked = ["utf-16-le" if content[0] else "utf-16-be"]
    for encoding in marked or ["utf-8", "cp1252"]:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    raise StudyError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """The file's tables, and its text."""
    text = decoded(read_bytes(path, limits.TOML_BYTES))
    return parse_toml(text), text


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise StudyError("not valid TOML: it is nested too deeply") from None
    except ValueError as error:
        hint = '; use straight quotes (")' if any(quote in text for quote in "“”") else ""
        raise StudyError(f"not valid TOML: {str(error).split(';')[0][:200]}{hint}") from None


def key_order(text: str) -> dict[tuple[str | int, ...], int]:
    """Where each key first appears, by its path. tomllib regroups dotted keys; tomlkit keeps their order."""
    import tomlkit
    from tomlkit.items import AoT, Array, InlineTable, Table

    def paths(item: Any, path: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
        yield path
        if isinstance(item, AoT | Array):
            for position, element in enumerate(item):
                if isinstance(element, Table | InlineTable):
                    yield from paths(element, (*path, position))
        elif isinstance(item, Table | InlineTable | tomlkit.TOMLDocument):
            for key, child in (item if isinstance(item, tomlkit.TOMLDocument) else item.value).body:
                if key is not None:
                    yield from paths(child, (*path, key.key))

    try:
        found = list(paths(tomlkit.parse(text), ()))
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        raise StudyError(
            f"cannot tell the order of the keys: {error}; write each table in one place"
        ) from None
    return {path: position for position, path in enumerate(dict.fromkeys(found))}
