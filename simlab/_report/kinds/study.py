"""A study's figures, as sentences, tables and plots."""

from dataclasses import replace

from simlab._document.model import Finding, Findings, Note
from simlab._errors import located
from simlab._protocol.fields import Boolean
from simlab._report.choosing import chosen_shows
from simlab._report.edges import has_every_edge, with_band_edges
from simlab._report.given import given
from simlab._report.section import Advance, Anything, Content, Job, Kind, Request, Tables
from simlab._report.shows import Show
from simlab._report.sweep import Sweep

_PLOT_COST = 8


def _read(request: Request) -> Job:
    spec, options, words = request.spec, request.options, request.words
    if options.get("band_edges"):
        with located("band_edges"):
            spec = with_band_edges(spec)
        words = replace(words, banded=has_every_edge(spec))
    sweep = Sweep(spec, words, options.get("names"))
    shows = []
    for number, written in enumerate(options["show"] if "show" in options else chosen_shows(sweep), 1):
        with located(f"show {number}"):
            shows.append(Show.read(written, sweep))

    def build(advance: Advance) -> Content:
        needed = any(not (show.plot and show.plot.distribution) for show in shows)
        notes = sweep.solve(advance).attrs["notes"] if needed else []
        content = Content(findings=[show.finding() for show in shows if show.sort == "say"])
        content.blocks += given(spec, words) if options.get("given") else []
        said = [Finding(each.lead, each.text) for each in content.findings]
        content.blocks += [Findings(said)] * bool(said)
        for show in (show for show in shows if show.sort != "say"):
            content.blocks += show.blocks()
            advance(_PLOT_COST if show.plot else 0)
        content.blocks += map(Note, notes)
        return content

    return Job(build, 1 + sweep.cost + _PLOT_COST * sum(bool(show.plot) for show in shows))


_OPTIONS = {"show": Tables(), "names": Anything(), "band_edges": Boolean(), "given": Boolean()}
KIND = Kind(_OPTIONS, _read, "", findings=0)
