"""Write files so that a failure loses nothing, and so that nobody else's file is ever replaced."""

import hashlib
import json
import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from simlab._errors import StudyError, quoted

MANIFEST = ".simlab-manifest.json"
_STAGING = ".simlab-staging-"
_DRAFTS = re.compile(r"draft|(new|old)\d+")
_ABANDONED_AFTER = 600  # seconds

# For each group of files, each file's path and the hashes that it may have.
_Manifest = dict[str, dict[str, list[str]]]

_ON_WINDOWS = sys.platform == "win32"
_code_in_use: set[Path] = set()


def user_path(written: str | os.PathLike[str]) -> Path:
    """A leading ~ is the home folder: Python, Windows' shells and `--out=~/x` all leave it unexpanded."""
    path = Path(written)
    return Path(os.path.expanduser(path)) if path.parts[:1] == ("~",) else path


def folder_named(out: object, example: str) -> Path:
    name = os.fspath(out) if isinstance(out, os.PathLike) else out
    if not isinstance(name, str) or "\0" in name:
        raise StudyError(f'out: {quoted(out)} is not the name of a folder, such as "{example}"')
    return user_path(name)


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Before any slow work, refuse a folder in which these files plainly cannot be published."""
    for place in (folder, *folder.parents):
        if os.path.exists(place) and not place.is_dir():
            raise StudyError(f"{place}: this is a file, and not a folder; choose another name")
    for path in (folder / name for name in names):
        if os.path.exists(path) and not (folder / MANIFEST).exists():
            raise StudyError(f"{path}: this was not written by simlab; move it, or choose another folder")


def never_replace(code: Iterable[Path]) -> None:
    """From now on, refuse to write over these files of a plug-in."""
    _code_in_use.update(path.absolute() for path in code)


def check_not_code(path: Path) -> None:
    if os.path.isfile(path) and any(os.path.isfile(code) and path.samefile(code) for code in _code_in_use):
        raise StudyError(f"{path}: this is a plug-in, or Python code loaded with one; write to another file")


def write_file(path: Path, content: bytes) -> None:
    """Replace `path` in one step, making its folder if need be. A failure leaves the earlier file whole."""
    with writing(path):
        check_not_code(path)
        if path.is_dir():
            raise StudyError(f"{path}: this is a folder; give the name of a file")
        if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped for another
            path.write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        with _staging(target.parent) as staging:
            draft = Path(staging, "draft")
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)


def create_file(path: Path, content: bytes) -> bool:
    """Write a new file, making its folder if need be. If anything has that name, leave it and say False."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(path):
            return False
        file = path.open("xb")
        try:
            with file:
                file.write(content)
        except BaseException:
            path.unlink()  # half a file would be kept as the user's own next time
            raise
    return True


def publish_files(folder: Path, groups: Mapping[str, Mapping[str, bytes]]) -> None:
    """Put files in `folder`: all of them or, after a failure, none.

    `groups` maps a group's name (a format, say) to its files by relative path. Each group replaces what was
    last published under that name, and other groups stay. Groups may share a file. Only files that simlab
    wrote, and that have not been edited since, are ever replaced or removed.
    """
    files = {name: content for group in groups.values() for name, content in group.items()}
    hashes = {name: digest_of(content) for name, content in files.items()}
    with writing(folder):
        before = read_manifest(folder)
        _refuse_others_files(folder, hashes, before)
        after = {
            group: {name: [hashes[name]] if name in hashes else known for name, known in listed.items()}
            for group, listed in before.items()
        } | {group: {name: [hashes[name]] for name in listed} for group, listed in groups.items()}
        stale = sorted(name for name in _names(before) - _names(after) if is_ours(folder, name, before))
        changed = {
            name: content for name, content in files.items() if _hash_of(folder / name) != hashes[name]
        }
        folder.mkdir(parents=True, exist_ok=True)
        _swap_in(folder, changed, stale, _merged(before, after), after)


def _swap_in(
    folder: Path, files: Mapping[str, bytes], stale: list[str], during: _Manifest, after: _Manifest
) -> None:
    # The first manifest knows both versions of each file, so the next run recovers even from a power cut.
    steps: list[tuple[str, bytes | None]] = [(MANIFEST, _encoded(during)), *files.items()]
    steps += [*((name, None) for name in stale), (MANIFEST, _encoded(after))]
    with _staging(folder) as staging, ExitStack() as undo:
        for number, (_, content) in enumerate(steps):
            if content is not None:
                Path(staging, f"new{number}").write_bytes(content)
        for number, (name, content) in enumerate(steps):
            undo.callback(_restorer(folder, name, Path(staging, f"old{number}")))
            if content is None:
                _remove(folder, name)
            else:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(Path(staging, f"new{number}"), folder / name)
        undo.pop_all()


def _restorer(folder: Path, name: str, backup: Path) -> Callable[[], None]:
    """Back a file up, and return the function that puts things back as they are now."""
    target = folder / name
    if not target.exists():
        return lambda: _remove(folder, name)
    shutil.copy2(target, backup)

    def restore() -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        os.replace(backup, target)

    return restore


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # a folder that still holds something stays
        for parent in PurePosixPath(name).parents[:-1]:
            (folder / parent).rmdir()


def _refuse_others_files(folder: Path, hashes: Mapping[str, str], manifest: _Manifest) -> None:
    for name, digest in hashes.items():
        path = folder / name
        for parent in PurePosixPath(name).parents:
            if os.path.lexists(folder / parent) and not (folder / parent).is_dir():
                raise StudyError(
                    f"{folder / parent}: this is not a folder; move it, or choose another folder"
                )
        if os.path.lexists(path) and not is_ours(folder, name, manifest):
            # An identical file needs no writing, as when a report was copied without its manifest.
            if _hash_of(path) == digest:
                continue
            why = (
                "has been edited since simlab wrote it"
                if name in _names(manifest)
                else "was not written by simlab"
            )
            raise StudyError(f"{path}: this {why}, so nothing was written; move it, or choose another folder")


def is_ours(folder: Path, name: str, manifest: _Manifest) -> bool:
    inside = (folder / name).parent.resolve().is_relative_to(folder.resolve())
    digest = _hash_of(folder / name) if inside else None
    return any(digest in listed.get(name, ()) for listed in manifest.values())


def read_manifest(folder: Path) -> _Manifest:
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        return {
            group: {name: [str(digest) for digest in known] for name, known in listed.items()}
            for group, listed in json.loads(path.read_bytes()).items()
        }
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise StudyError(f"{path}: simlab's list of its files is damaged; choose another folder") from None


def _merged(before: _Manifest, after: _Manifest) -> _Manifest:
    return {
        group: listed | {name: known + listed.get(name, []) for name, known in before.get(group, {}).items()}
        for group, listed in after.items()
    }


def _names(manifest: _Manifest) -> set[str]:
    return {name for listed in manifest.values() for name in listed}


def _encoded(manifest: _Manifest) -> bytes:
    return json.dumps(manifest, indent=1, sort_keys=True).encode() + b"\n"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_of(path: Path) -> str | None:
    return digest_of(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


@contextmanager
def _staging(parent: Path) -> Iterator[Path]:
    """A scratch folder. One from tempfile is private, and on Windows the files moved out of it stay so."""
    _sweep_up(parent)
    folder = parent / f"{_STAGING}{uuid.uuid4().hex[:12]}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _sweep_up(parent: Path) -> None:
    """Remove the scratch folders of runs that were killed. A young one may belong to a run still going."""
    with suppress(OSError):
        for folder in parent.glob(f"{_STAGING}{'[0-9a-f]' * 12}"):
            with suppress(OSError):
                abandoned = time.time() - folder.lstat().st_mtime > _ABANDONED_AFTER
                if abandoned and all(_DRAFTS.fullmatch(path.name) for path in folder.iterdir()):
                    shutil.rmtree(folder)  # which refuses a link


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Windows denies access to a file that another program has open.
        denied = error.filename2 or error.filename if isinstance(error, PermissionError) else None
        if _ON_WINDOWS and denied and os.path.isfile(denied) and os.access(denied, os.W_OK):
            raise StudyError(
                f"{denied}: this file is locked; close it in Excel, or whichever program has it open, "
                "and try again"
            ) from None
        cause = (
            "part of the path is a file" if isinstance(error, FileExistsError) else error.strerror or error
        )
        raise StudyError(f"{path}: cannot write here ({cause}); choose another place") from None
