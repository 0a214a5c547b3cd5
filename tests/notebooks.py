"""Run the notebooks. `python -m tests.notebooks [FILE...]` stores their outputs, and is `make notebooks`."""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
WIDGET = "application/vnd.jupyter.widget-view+json"


def read(path):
    return nbformat.read(path, as_version=4)


def executed(path, folder):
    """The notebook run in `folder`, less whatever would differ from one run to the next."""
    notebook = read(path)
    # With no folders to search, "python3" is this interpreter, whatever kernels the user has installed.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=kernel, timeout=300, record_timing=False, store_widget_state=False)
    with tempfile.TemporaryDirectory() as home:
        if os.name == "posix":
            kernel.transport, kernel.ip = "ipc", str(Path(home, "kernel"))
        env = os.environ | {"IPYTHONDIR": home, "SIMLAB_CACHE_DIR": home}
        client.execute(cwd=str(folder), env=env, cleanup_kc=True)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {}
        if cell.cell_type == "code":
            cell.outputs = [_lasting(output) for output in cell.outputs if not _is_progress(output)]
    return notebook


def _is_progress(output):
    return output.get("name") == "stderr" and all(
        line.startswith("\r") for line in output.text.split("\n") if line
    )


def _lasting(output):
    # A widget dies with its kernel, and its id is random.
    if WIDGET in output.get("data", {}):
        output.data = {"text/plain": "Run the notebook to use the workbench here."}
    return output


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or NOTEBOOKS:
        with tempfile.TemporaryDirectory() as folder:
            notebook = executed(path, folder)
        path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
        print(path.name)
