"""Immutable settings that read as attributes or as a mapping."""

from collections.abc import Iterator, Mapping
from typing import Any


class Record(Mapping[str, Any]):
    """`record.attacker.weapon` and `record["attacker"]["weapon"]` are the same value."""

    __slots__ = ("__dict__", "_hash")

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.__dict__.update(values)
        object.__setattr__(self, "_hash", None)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"no setting {name!r}; there are: {', '.join(self.__dict__)}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("settings cannot be changed")

    def __getitem__(self, name: str) -> Any:
        return self.__dict__[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dict__)

    def __len__(self) -> int:
        return len(self.__dict__)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        if self._hash is None:
            object.__setattr__(self, "_hash", hash(frozenset(self.__dict__.items())))
        return int(self._hash)

    def __reduce__(self) -> tuple[type["Record"], tuple[dict[str, Any]]]:
        return Record, (self.__dict__,)

    def __repr__(self) -> str:
        return f"Record({self.__dict__!r})"
