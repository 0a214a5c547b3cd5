"""Reading a report's plan. All of it is checked here, before any slow work."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from simlab._errors import StudyError, located
from simlab._protocol.fields import Boolean, Field, OneOf, Whole, parse_settings
from simlab._protocol.ruleset import Ruleset
from simlab._report.editions import Editions
from simlab._report.kinds import KINDS
from simlab._report.section import Anything, Job, Prose, Request, Tables
from simlab._report.spelling import speller
from simlab._report.words import Words
from simlab._rulesets.registry import find_ruleset
from simlab._study.games import named_ruleset
from simlab._study.layers import SHARED_KEYS, STUDY_KEYS, Layers, check_format, check_keys
from simlab._study.loading import DEFAULT_RULESET, Position, from_document, load, positions_in
from simlab._study.rows import Rows
from simlab._study.schema import as_table, beside, leaves
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

SECTIONS = "sections"
PLAN_FILE = "report.toml"
_TOP_KEYS = (*SHARED_KEYS, "subtitle", "run", "labels", "findings", SECTIONS)
_INLINE_KEYS = ("include", "scenario", "rules", "rebalance", *STUDY_KEYS)
_TEXTS = ("title", "heading", "text", "note", "caveat", "study")
_FIELDS: dict[str, Field] = {
    **dict.fromkeys((*_TEXTS, "kind"), Prose()),
    "findings": Whole(low=0),
    "labels": Anything(),
    "brief": Boolean(),
}


@dataclass(frozen=True)
class Part:
    """One of a plan's [[sections]]. One with no title continues the one before."""

    place: str
    title: str
    heading: str
    text: str
    note: str
    caveat: str
    findings: int
    spec: Spec
    job: Job
    inputs: Any


@dataclass(frozen=True)
class Plan:
    title: str
    subtitle: str
    shared: Spec
    """What every section starts from."""
    words: Words
    parts: Sequence[Part]
    path: Path | None = None
    findings: int | None = None
    """The most that the opening page holds."""

    @property
    def specs(self) -> list[Spec]:
        return [spec for part in self.parts for spec in (part.spec, *part.job.specs)]


@dataclass(frozen=True)
class Overrides:
    """What the caller lays over a plan."""

    include: Sequence[str | os.PathLike[str]] = ()
    run: Mapping[str, Any] = field(default_factory=dict)

    def included(self, spec: Spec) -> Spec:
        return Layers([]).add(spec, {"include": list(self.include)}, Path()) if self.include else spec


def default_path(ruleset: Ruleset) -> Path | None:
    path = ruleset.folder / PLAN_FILE if ruleset.folder else None
    return path if path and path.is_file() else None


def words_of(ruleset: Ruleset, *tables: Any) -> Words:
    """The labels of the ruleset's own plan serve every report on it."""
    path, labels = default_path(ruleset), {}
    with located(path):
        own = read_toml(path)[0].get("labels", {}) if path else {}
    for table in (own, *tables):
        for name, label in leaves(as_table(table, "labels")):
            with located(f"labels: {'.'.join(name)}"):
                labels[".".join(name)] = Prose().parse(label)
    return Words(labels, ruleset.roles, ruleset.unit)


class Reader:
    def __init__(
        self,
        document: Mapping[str, Any],
        overrides: Overrides,
        path: Path | None = None,
        text: str = "",
        study: Spec | None = None,
        *,
        lenient: bool = False,
    ) -> None:
        """With a `study`, the sections are views of that one.

        A `lenient` plan is not the user's own, so a section that their rules do not suit only warns.
        """
        self._lenient = lenient
        check_format(document)
        self._folder = path.parent if path else Path()
        named = study.ruleset if study else named_ruleset(document, self._folder)
        self._ruleset = named or find_ruleset(DEFAULT_RULESET)
        for key in (key for key in STUDY_KEYS if key in document and key not in _TOP_KEYS):
            raise StudyError(f"{key} belongs to one section, not to a plan's top; put it under [[sections]]")
        check_keys(document, self._ruleset, _TOP_KEYS, None)
        self._document, self._overrides, self._path, self._study = document, overrides, path, study
        self._position = positions_in(text) if text else None
        self._words = words_of(self._ruleset, document.get("labels", {}))
        self._editions = Editions()
        self._room: int | None = None
        self._under = cache(self._shared)
        tables = self._ruleset.tables
        self._inline_keys = (*_INLINE_KEYS, *tables, *(f"{table}_file" for table in tables))

    def plan(self) -> Plan:
        texts = {
            key: self._document[key] for key in ("title", "subtitle", "findings") if key in self._document
        }
        texts = parse_settings(texts, {"title": Prose(), "subtitle": Prose(), "findings": Whole(low=1)})
        self._room = texts.get("findings")
        shared = self._study or self._under(load({"ruleset": self._ruleset}).schema.analysis)
        with located(SECTIONS):
            sections = Tables().parse(self._document[SECTIONS])
            if not sections:
                raise StudyError("there are none; head each with [[sections]]")
        parts = []
        for number, written in enumerate(sections):
            name = written.get("title") or written.get("heading")
            place = f"section {number + 1}" + (f" ({name[:60]})" if isinstance(name, str) else "")
            with located(None if self._study else place):
                parts.append(self._part(written, place, (SECTIONS, number), {}))
        parts[0] = replace(parts[0], title=parts[0].title or parts[0].spec.title or "Results")
        title = texts.get("title") or f"Balance report: {self._ruleset.name}"
        subtitle = texts.get("subtitle", self._ruleset.about)
        return Plan(title, subtitle, shared, self._words, parts, self._path, self._room)

    def _shared(self, analysis: str) -> Spec:
        """The plan's top is laid down like an included file, so each analysis takes the keys that it has."""
        bare = load({"ruleset": self._ruleset, "analysis": analysis, "run": self._document.get("run", {})})
        opened = [self._path.resolve()] if self._path else []
        spec = Layers(opened).add(bare, self._document, self._folder, place="the top of the plan")
        return Rows(self._overrides.included(spec)).spec  # which checks every weapon

    def _study_in(self, source: Mapping[str, Any] | str, position: Position | None = None) -> Spec:
        path = beside(self._folder, source) if isinstance(source, str) else None
        with located(path):
            if path:
                source, text = read_toml(path)
                position = positions_in(text)
            document = as_table(source, "a study")
            named = {key: document[key] for key in ("analysis",) if key in document}
            under = self._under(load({"ruleset": self._ruleset, **named}).schema.analysis)
            folder = path.parent if path else self._folder
            spec = from_document(document, folder, path=path, position=position, under=under)
            return _resolved(spec.with_options(**self._overrides.run))

    def _part(
        self, written: Mapping[str, Any], place: str, at: tuple[str | int, ...], values: Mapping[str, Any]
    ) -> Part:
        with located("kind"):
            name = OneOf(options=list(KINDS)).parse(written.get("kind", "study"))
        kind = KINDS[name]
        given = parse_settings(
            written, {**_FIELDS, **kind.options, **dict.fromkeys(self._inline_keys, Anything())}
        )
        inline = {key: value for key, value in given.items() if key in self._inline_keys}
        if "study" in given and inline:
            raise StudyError(
                f"{next(iter(inline))} belongs in {given['study']}, since this section names that study"
            )
        position = self._position
        spec = self._study or self._study_in(
            given.get("study", inline), position and (lambda keys: position((*at, *keys)))
        )
        spec = spec.with_values(values)

        def nested(inner: Mapping[str, Any], own: Mapping[str, Any]) -> tuple[Spec, Job]:
            number = next(number for number, each in enumerate(written["parts"]) if each is inner)
            with located(f"part {number + 1}"):
                part = self._part(inner, place, (*at, "parts", number), own)
            return part.spec, part.job

        words = (
            words_of(self._ruleset, self._words.labels, given["labels"]) if "labels" in given else self._words
        )
        words = replace(words, turn=spec.analysis.turn, spell=speller([spec]))
        options = {key: value for key, value in given.items() if key in kind.options}
        request = Request(spec, options, words, self._folder, self._study_in, nested, self._editions)
        job = kind.read_or_warn(request, place) if self._lenient else kind.read(request)
        job = job.in_brief() if given.get("brief") else job
        title, heading, text, note, caveat = (given.get(key, "") for key in _TEXTS[:5])
        if not title and not heading:
            title = spec.title or kind.title
        inputs = [{key: value for key, value in given.items() if key not in (*inline, "study")}, job.inputs]
        # On an opening page of a set length, a kind that gives findings competes with all that it has.
        offered = given.get("findings", kind.findings and (self._room or kind.findings))
        return Part(place, title, heading, text, note, caveat, offered, spec, job, inputs)


def _resolved(spec: Spec) -> Spec:
    rows = Rows(spec)
    for name in spec.schema.settings:
        rows[name]
    return spec
