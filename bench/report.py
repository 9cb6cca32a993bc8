#!/usr/bin/python3
"""Summarises the JSON output of stagefft_bench, and writes it into the performance page."""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from statistics import geometric_mean

BEGIN = "<!-- benchmark:begin -->"
END = "<!-- benchmark:end -->"


@dataclass(frozen=True)
class Family:
    title: str
    ranges: list  # the first and last log2 N of each range that is summarised
    plotted: bool = False


FAMILIES = {
    "rows_fp32": Family("Rows, fp32", [(1, 13), (14, 27)], plotted=True),
    "rows_fp64": Family("Rows, fp64", [(1, 12), (13, 26)], plotted=True),
    "columns_fp32": Family("Columns, fp32", [(1, 12), (13, 20), (1, 20)], plotted=True),
    "in_place_fp32": Family("Rows in place, fp32", [(1, 13), (14, 27)]),
    "small_fp32": Family("16 MiB of rows, fp32", [(1, 21)]),
    "single_fp32": Family("One row, fp32", [(8, 22)]),
}

# The prefix of each contender's counters, and its name in print.
CONTENDERS = {
    "stagefft": "stagefft",
    "cufft": "cuFFT",
    "textbook": "textbook",
    "transposed": "transposed",
}

LEGEND = (
    "The input is 1 GiB unless a title says otherwise. Under a contender's name is its time over "
    "that of a device copy; `transposed` is cuFFT between two transposes. `speed` is cuFFT's time "
    "over stagefft's. `us`, `plan` (the first, in ms) and `MiB` (of workspace) are stagefft's."
)


@dataclass
class Results:
    context: dict
    cases: dict  # family -> log2 N -> counters
    failures: list


def load(path):
    document = json.loads(path.read_text())
    cases = {family: {} for family in FAMILIES}
    failures = []
    for case in document["benchmarks"]:
        family, stages = re.match(r"(\w+)/log2n:(\d+)", case["name"]).groups()
        if case.get("error_occurred"):
            failures.append(f"{family}, 2^{stages}: {case['error_message']}")
        else:  # of repetitions, only the first plans afresh
            cases[family].setdefault(int(stages), case)
    return Results(document["context"], {name: by for name, by in cases.items() if by}, failures)


def over_copy(case, contender):
    return case[f"{contender}_ms"] / case["copy_ms"]


def speed(case):
    return case["cufft_ms"] / case["stagefft_ms"]


def contenders_in(cases):
    return [name for name in CONTENDERS if all(f"{name}_ms" in case for case in cases.values())]


def size_table(cases):
    """A header, and a row for each length."""
    names = contenders_in(cases)
    table = [["N", "us", "speed", *(CONTENDERS[name] for name in names), "plan", "MiB"]]
    for stages, case in sorted(cases.items()):
        table.append([
            f"2^{stages}",
            f"{case['stagefft_ms'] * 1000:.1f}",
            f"{speed(case):.3f}",
            *(f"{over_copy(case, name):.2f}" for name in names),
            f"{case['plan_ms']:.0f}",
            f"{ceil(case['stagefft_workspace_bytes'] / 2**20)}",
        ])
    return table


def range_table(results):
    """A header, and a row for each range of lengths, cut down to those that were measured."""
    table = [["Speed over cuFFT", "N", "geometric mean", "worst", "at"]]
    for name, cases in results.cases.items():
        for first, last in FAMILIES[name].ranges:
            speeds = {n: speed(case) for n, case in cases.items() if first <= n <= last}
            if speeds:
                worst = min(speeds, key=speeds.get)
                table.append([
                    FAMILIES[name].title,
                    f"2^{min(speeds)}..2^{max(speeds)}",
                    f"{geometric_mean(speeds.values()):.3f}",
                    f"{speeds[worst]:.3f}",
                    f"2^{worst}",
                ])
    return table


def setting(results):
    return (
        "{gpu}, CUDA {cuda_runtime} on a driver for CUDA {cuda_driver}, cuFFT {cufft}, {date:.10}."
    ).format(**results.context)


def planning(results):
    cases = [case for family in results.cases.values() for case in family.values()]
    first = max(case["plan_ms"] for case in cases)
    again = max(case["replan_ms"] for case in cases)
    cache = "off" if results.context["cuda_cache_disable"] == "1" else "on"
    return (
        f"The slowest first plan takes {first:.0f} ms, with NVRTC's disk cache {cache}. "
        f"With its kernels in memory, the slowest plan takes {again:.3f} ms."
    )


def as_text(table):
    widths = [max(map(len, column)) for column in zip(*table)]
    return "\n".join(
        " ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table
    )


def as_markdown(table):
    rule = [":--"] + ["--:"] * (len(table[0]) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [table[0], rule, *table[1:]])


def summary(results):
    """For a terminal, so the ranges come last."""
    parts = [setting(results), LEGEND]
    for name, cases in results.cases.items():
        parts.append(f"{FAMILIES[name].title}\n{as_text(size_table(cases))}")
    return "\n\n".join([*parts, as_text(range_table(results)), planning(results)])


def markdown(results, plot_name):
    parts = [
        setting(results),
        f"![Time over a device copy against N, for stagefft and cuFFT]({plot_name})",
        as_markdown(range_table(results)),
        planning(results),
        LEGEND,
    ]
    for name, cases in results.cases.items():
        parts += [f"### {FAMILIES[name].title}", as_markdown(size_table(cases))]
    return "\n\n".join(parts)


def plot(results, path):
    # Imported here, so that the summary runs on a GPU machine without matplotlib.
    from matplotlib import rcParams
    from matplotlib.figure import Figure
    from matplotlib.ticker import MultipleLocator, NullLocator

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "stagefft"})  # small, stable files
    curves = {
        "cufft": ("s-C1", "cuFFT"),
        "transposed": ("^:C1", "cuFFT between transposes"),
        "stagefft": ("o-C0", "stagefft"),
    }
    names = [name for name, family in FAMILIES.items() if family.plotted]
    figure = Figure(figsize=(4 * len(names), 3.6), layout="constrained")
    for axes, name in zip(figure.subplots(ncols=len(names)), names):
        cases = dict(sorted(results.cases[name].items()))
        for contender in (each for each in curves if each in contenders_in(cases)):
            ratios = [over_copy(case, contender) for case in cases.values()]
            style, label = curves[contender]
            axes.plot(list(cases), ratios, style, markersize=3.5, label=label)
        axes.set(title=FAMILIES[name].title, xlabel="N", yscale="log")
        top = axes.get_ylim()[1]
        ticks = [tick for tick in (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32) if tick <= top]
        axes.set_yticks(ticks, map(str, ticks))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_locator(MultipleLocator(4))
        axes.xaxis.set_major_formatter("$2^{{{x:.0f}}}$")
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left", frameon=False)
    figure.supylabel("time over a device copy", fontsize="medium")
    figure.savefig(path, metadata={"Date": None})


def write_page(results, page):
    if results.cases.keys() != FAMILIES.keys():
        sys.exit(f"{page} needs a run of every family")
    before, _, rest = page.read_text().partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        sys.exit(f"{page} needs a line {BEGIN} and, below it, a line {END}")
    picture = page.with_suffix(".svg")
    plot(results, picture)
    page.write_text(f"{before}{BEGIN}\n\n{markdown(results, picture.name)}\n\n{END}{after}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file given to --benchmark_out")
    parser.add_argument(
        "--docs",
        nargs="?",
        type=Path,
        const=Path(__file__).resolve().parent.parent / "docs" / "performance.md",
        metavar="PAGE",
        help="also rewrite the tables in PAGE (docs/performance.md) and the SVG plot beside it",
    )
    arguments = parser.parse_args()

    results = load(arguments.results)
    if results.cases:
        print(summary(results))
    if results.failures:
        sys.exit("\n".join([f"\n{len(results.failures)} failed, first:", *results.failures[:3]]))
    if arguments.docs:
        write_page(results, arguments.docs)


if __name__ == "__main__":
    main()
