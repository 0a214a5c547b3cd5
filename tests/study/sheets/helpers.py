import io
import zipfile

from simlab._study.loading import load

HEADER = ["name", "skill", "damage", "close", "medium", "long"]
ROWS = [
    ["Jäger Rifle", "small arms", 5, 50, 120, 1200],
    ["Dart Gun", "small arms", -1, 7.5, 20, 40],
    ["Crowbar", "melee combat", 4, None, None, None],
]


def text(rows, delimiter=","):
    return "".join(delimiter.join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


CLEAN = text([HEADER, *ROWS])


def weapons(path):
    """Every weapon that the sheet names, once it is laid over the built-in ones."""
    catalog = load({"weapons_file": path}).catalogs["weapons"]
    return [catalog[draft.name] for draft in catalog.drafts.values()]


def figures(path):
    return [[weapon[key] for key in HEADER] for weapon in weapons(path)]


def rezipped(path, part, old, new):
    """Edit one part of a workbook in place."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as before, zipfile.ZipFile(path, "w", 8) as after:
        assert old in before.read(part)
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new) if name == part else before.read(name))
    return path
