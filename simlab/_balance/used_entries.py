"""The entries of a table that can matter to a study."""

from typing import Any

from simlab._protocol.fields import Entry, Field, Squad
from simlab._study.catalog import Catalog
from simlab._study.rows import Rows


class _Watched(Catalog):
    """Notes each entry that goes into those asked for: one may copy another, or borrow its figures."""

    def __init__(self, catalog: Catalog, read: set[str]) -> None:
        super().__init__(catalog.table, catalog.drafts)
        self._read = read

    def given(self, name: str) -> dict[str, Any]:
        self._read.add(self.name_of(name))
        return super().given(name)


def used_entries(rows: Rows, table: str) -> set[str]:
    def names_entry(setting: Field) -> bool:
        return isinstance(setting, Entry) and setting.table == table

    held = []
    for name, setting in rows.spec.schema.settings.items():
        if names_entry(setting):
            held += list(rows[name].flat)
        elif isinstance(setting, Squad):
            keys = [key for key, member in setting.members.items() if names_entry(member)]
            held += [body[key] for squad in rows[name].flat for body in squad for key in keys]
    read: set[str] = set()
    names = {record.name for record in held if record is not None}
    for catalog in rows[table].flat:
        watched = _Watched(catalog, read)
        for name in names:
            watched[name]
    return read
