import re

import nbformat
import pytest

from tests.notebooks import METADATA, NOTEBOOKS, executed, read

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
MACHINE_PATH = re.compile(r"/(tmp|home|Users|var)/|site-packages|[A-Z]:\\|ipykernel_\d")


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def kinds(notebook):
    """What each cell shows: a table, a figure, a sentence."""
    return [
        {kind for output in cell.outputs for kind in output.get("data", [output.get("name")])}
        for cell in code_cells(notebook)
    ]


def test_the_course_is_numbered_listed_and_small():
    assert [path.name[:2] for path in NOTEBOOKS] == [f"{number:02}" for number in range(1, 9)]
    contents = (NOTEBOOKS[0].parent / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\]\((\S+\.ipynb)\)", contents) == [path.name for path in NOTEBOOKS]
    assert sum(path.stat().st_size for path in NOTEBOOKS) < 2_000_000


@each_notebook
def test_stored_outputs_are_whole_and_clean(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert notebook.metadata == METADATA, "store the outputs with `make notebooks`"
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))
    assert {"image/png", "text/html", "text/markdown"} <= set().union(*kinds(notebook))
    for output in outputs(notebook):
        assert output.output_type != "error" and output.get("name") != "stderr"
        texts = [text for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
        for text in [*texts, output.get("text", "")]:
            assert not MACHINE_PATH.search(text)
            assert not re.search(r"\b(100|0)\.0%|_(low|high)\b|\bnan\b", text, re.IGNORECASE)


@each_notebook
def test_only_public_names_are_used(path):
    code = "\n".join(cell.source for cell in code_cells(read(path)))
    assert not re.search(r"simlab[\w.]*\._|experiments/", code)


@each_notebook
def test_it_runs_from_top_to_bottom_and_leaves_no_files(path, tmp_path):
    assert kinds(executed(path, tmp_path)) == kinds(read(path))
    assert not list(tmp_path.iterdir())
