"""Write saved results into the performance page, as its tables and its plot."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

from podpls.plots._axes import BLUE, GREY, INK, axes_or_new

BOOK = Path(__file__).parents[1] / "book"
PAGE = BOOK / "reference" / "performance.md"


def table(rows: list[dict]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def verdicts(jobs: list[dict]) -> str:
    return table(
        [
            {
                "Job": job["job"],
                "Peer": job["peer"],
                "Mean": f"{job['mean']:.3g}",
                "Worst": f"{job['worst']:.3g}",
                "Targets": "{:g}; {:g}".format(*job["targets"]),
                "Met": "yes" if job["met"] else "no",
            }
            for job in jobs
        ]
    )


def workloads(jobs: list[dict]) -> str:
    titles = (f"**{job['job']}, beside {job['peer']}**" for job in jobs)
    tables = (table(job["workloads"]) for job in jobs)
    return "\n\n".join(map("\n\n".join, zip(titles, tables, strict=True)))


def plot(jobs: list[dict]) -> None:
    ax = axes_or_new(None, (7.2, 4))
    for row, job in enumerate(jobs):
        ratios = [each["ratio"] for each in job["workloads"]]
        ax.plot(ratios, [row] * len(ratios), "o", color=BLUE, alpha=0.55)
        ax.plot(job["mean"], row, "|", color=INK, ms=16, mew=2.5)
    ax.axvline(1, color=GREY, lw=1)
    ax.set_yticks(range(len(jobs)), [f"{job['job']} / {job['peer']}" for job in jobs])
    ax.set(xscale="log", xlabel="the peer's time divided by that of podpls")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.invert_yaxis()
    plt.savefig(BOOK / "_static" / "performance.png")


def write(results: dict) -> None:
    """Replace what stands between ``% begin NAME`` and ``% end`` for each result."""
    jobs = [each for each in results.values() if "workloads" in each]
    parts = {name: table(rows) for name, rows in results.items() if type(rows) is list}
    parts["machine"] = table(
        [{"What": k, "Used": v} for k, v in results["machine"].items()]
    )
    if jobs and results["shapes"] == "listed":
        parts |= {"listed": verdicts(jobs), "workloads": workloads(jobs)}
        with plt.style.context("podpls.plots.book"):
            plot(jobs)
    elif jobs:
        parts["random"] = verdicts(jobs)
    page = PAGE.read_text("utf-8")
    for name, text in parts.items():
        begin = f"% begin {name}\n"
        before, rest = page.split(begin)
        after = rest[rest.index("% end\n") :]
        page = f"{before}{begin}\n{text}\n\n{after}"
    PAGE.write_text(page, "utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        write(json.loads(Path(name).read_bytes()))
