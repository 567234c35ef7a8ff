"""Run notebooks and store their outputs: ``python -m tools.refresh [NOTEBOOK...]``.

A second run changes no byte, so a diff shows only results that really moved.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from .pages import notebooks

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOLDED = {"outputs_hidden": True, "source_hidden": True}
KERNELS = min(os.cpu_count() or 1, 4)  # More would strain a laptop's memory.
# One BLAS thread for each kernel, since the kernels fill the cores.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run every cell in ``folder``, with the Python that runs this tool."""
    # With nowhere to look for installed kernels, Jupyter takes this environment's.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    NotebookClient(
        notebook,
        manager,
        timeout=300,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
    ).execute(cwd=str(folder), env=os.environ | ONE_THREAD, cleanup_kc=True)


def executed(path: Path) -> NotebookNode:
    """Return a notebook with fresh outputs, or exit with the cell that failed."""
    notebook = nbformat.read(path, as_version=4)
    try:
        execute(notebook, path.parent)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        sys.exit(f"{error}\n{path} failed.")
    return notebook


def execute_all(paths: Sequence[Path]) -> Iterator[tuple[Path, NotebookNode]]:
    """Yield each path with its executed notebook, running several at once."""
    # Threads are enough, because each only waits for a kernel's process.
    with ThreadPoolExecutor(KERNELS) as pool:
        for path, notebook in zip(paths, pool.map(executed, paths), strict=True):
            print(f"Ran {path.name}", flush=True)
            yield path, notebook


def tidy(notebook: NotebookNode) -> None:
    """Drop what an editor left behind, and arrange the notebook for JupyterLab."""
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})
    cells = []
    for cell in notebook.cells:
        kept = {key: cell.metadata.get(key) for key in ("mystnb", "tags")}
        cell.metadata = nbformat.from_dict({k: v for k, v in kept.items() if v})
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "code" and "solution" in tags:
            cell.metadata.update(collapsed=True, jupyter=FOLDED)
        if "caption" not in tags:
            cells += [cell, *caption_cells(cell)]
    notebook.cells = cells


def caption_cells(cell: NotebookNode) -> list[NotebookNode]:
    """Return a figure's caption as a cell, since JupyterLab shows no metadata."""
    figure = cell.metadata.get("mystnb", {}).get("figure")
    if not figure or "solution" in cell.metadata.get("tags", []):
        return []
    caption = nbformat.v4.new_markdown_cell(
        f":::{{figure}}\n:name: {figure['name']}\n\n{figure['caption'].strip()}\n:::",
        metadata={"tags": ["caption", "remove-cell"]},
    )
    caption.id = f"{cell.id}-caption"
    return [caption]


def refresh(paths: list[Path]) -> None:
    """Rewrite notebooks with fresh outputs. One that fails is left as it was."""
    for path, notebook in execute_all(paths):
        tidy(notebook)
        path.write_text(nbformat.writes(notebook) + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    refresh([Path(name) for name in sys.argv[1:]] or notebooks())
