"""Build a tiny book with the real settings: its pages must come from a fresh run."""

import os
import shutil
import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.pages import ROOT
from tools.refresh import KERNEL

TOC = "format: jb-book\nroot: book/index\n"


def test_each_build_runs_the_cells_again_and_stops_at_a_failure(tmp_path):
    book = tmp_path / "book"
    (book / "_static").mkdir(parents=True)
    (book / "references.bib").touch()
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "_toc.yml").write_text(TOC)
    cells = [new_markdown_cell("# A"), new_code_cell("print(open('word').read())")]
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, book / "index.ipynb")

    def build():
        main = "from jupyter_book.cli.main import main; main()"
        return subprocess.run(
            [sys.executable, "-c", main, "build", tmp_path, "-W", "--all"],
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            encoding="utf-8",
        )

    (book / "word").write_text("aardvark")
    result = build()
    assert result.returncode == 0, result.stderr
    assert "aardvark" in (tmp_path / "_build/html/book/index.html").read_text("utf-8")

    # The notebook is unchanged, so a build that trusted its cache would pass.
    (book / "word").unlink()
    result = build()
    assert result.returncode != 0
    assert "FileNotFoundError" in result.stderr
    assert "index.ipynb failed." in result.stderr
