import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

from simlab import plot
from simlab._document.prepared import plot_bytes
from simlab.plot._style import card_axes
from tests.plot.helpers import by_range, duels, geometric

ODD = {
    "text.usetex": True,
    "text.hinting": "no_hinting",
    "font.family": "No Such Font",
    "font.style": "italic",
    "font.size": 30,
    "figure.dpi": 17,
    "figure.autolayout": True,
    "savefig.dpi": 20,
    "savefig.bbox": "tight",
    "savefig.transparent": True,
    "savefig.facecolor": "black",
    "svg.fonttype": "none",
    "svg.hashsalt": "mine",
    "axes.grid": True,
    "axes.xmargin": 0.4,
    "xtick.top": True,
    "ytick.minor.visible": True,
    "lines.markeredgewidth": 5,
    "path.sketch": (1, 100, 2),
}


def every_kind_of_figure():
    lines = plot.hit_rate(by_range(["pistol", "rifle"]))
    others = plot.win_matrix(duels(["pistol", "rifle"])), plot.lethality(geometric(["bow"]), card_axes())
    return [
        plot_bytes(lines, "png"),
        *(plot_bytes(ax, "svg") for ax in (lines, *others)),
    ]


def test_settings_change_no_figure_and_are_left_as_they_were():
    plain = every_kind_of_figure()
    with matplotlib.rc_context(ODD):
        before = matplotlib.rcParams.copy()
        assert every_kind_of_figure() == plain
        assert all(matplotlib.rcParams[key] == before[key] for key in ODD)


@pytest.mark.parametrize(
    ("backend", "settings", "first", "kept"),
    [
        ("no such backend", b"text.usetex: True\nfont.size: 30\n", "simlab._report.api", None),
        ("module://not_installed", b"# caf\xe9\n", "simlab.plot", "module://not_installed"),
    ],
)
def test_a_bad_backend_or_an_unreadable_file_changes_nothing(tmp_path, backend, settings, first, kept):
    (tmp_path / "matplotlibrc").write_bytes(settings)
    code = (
        f"import {first}, os, sys, matplotlib; from simlab import plot;"
        "from simlab._document.prepared import plot_bytes; from tests.plot.helpers import by_range;"
        "open('plot.svg', 'wb').write(plot_bytes(plot.hit_rate(by_range(['pistol'])), 'svg'));"
        f"assert os.environ['MPLBACKEND'] == {backend!r};"
        f"assert {kept!r} is None or matplotlib.rcParams['backend'] == {kept!r}"
    )
    root = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    environment = os.environ | {"MPLBACKEND": backend, "PYTHONPATH": root}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment, cwd=tmp_path)
    assert (tmp_path / "plot.svg").read_bytes() == plot_bytes(plot.hit_rate(by_range(["pistol"])), "svg")
