"""Game master's sheets: the tables of some nested sections, on a page for each value of a key."""

from dataclasses import replace

from simlab._document.model import Sheet, Table
from simlab._errors import StudyError
from simlab._report.editions import own_die
from simlab._report.section import Advance, Content, Job, Kind, Prose, Request, Tables
from simlab._report.standings import has_base, standing_note
from simlab._study.rows import Rows
from simlab._study.spec import Spec


def _read(request: Request) -> Job:
    options, words, spec = request.options, request.words, request.spec
    if not options.get("parts"):
        raise StudyError("a sheet needs something on it; add a [[sections.parts]] with a table to show")
    pages: list[tuple[str, str, list[tuple[Spec, Job]]]] = []
    rows, die = Rows(spec), own_die(spec.with_axes([]))
    swept = {key: rows.flat(rows.shown(key)) for axis in spec.axes for key in axis.keys}
    for row in range(rows.size):
        values = {key.written: column[row] for key, column in swept.items()}
        name = options.get("name", "Game master's sheet") + (f": {words.row(values)}" if values else "")
        is_foreign = values.get(spec.ruleset.roles.get("die", ""), die) != die
        subtitle = f"With the numbers written for {die}, unchanged." if is_foreign else ""
        pages.append((name, subtitle, [request.part(part, values) for part in options["parts"]]))

    def build(_: Advance) -> Content:
        sheets = []
        for name, subtitle, parts in pages:
            blocks = [block for _, job in parts for block in job.build(lambda amount: None).blocks]
            tables = [block for block in blocks if isinstance(block, Table) and not block.data_only]
            tables = [replace(table, name=f"{name} {at}") for at, table in enumerate(tables, 1)]
            footnote = " ".join(options.get("footnote", "").split())
            if has_base(spec.ruleset):
                footnote = standing_note([own for own, _ in parts], footnote).text
            sheets.append(Sheet(name, tables, subtitle, footnote))
        return Content(list(sheets))

    jobs = [pair for *_, parts in pages for pair in parts]
    return Job(build, sum(job.cost for _, job in jobs), [own for own, _ in jobs])


KIND = Kind(
    {"parts": Tables(), "name": Prose(), "footnote": Prose()}, _read, "Game master's sheets", findings=0
)
