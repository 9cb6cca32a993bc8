#!/usr/bin/python3
"""Summarises the JSON output of stagefft_bench, and writes it into docs/performance/gpu.md."""

import argparse
import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from statistics import geometric_mean


@dataclass(frozen=True)
class Family:
    title: str
    ranges: list  # the first and last log2 N of each range that is summarised
    rank: int = 1

    def size(self, stages):
        return f"2^{stages}" if self.rank == 1 else f"{2**stages}{'²' if self.rank == 2 else '³'}"


FAMILIES = {
    "rows_fp32": Family("Rows, fp32", [(1, 13), (14, 27)]),
    "rows_fp64": Family("Rows, fp64", [(1, 12), (13, 26)]),
    "columns_fp32": Family("Columns, fp32", [(1, 12), (13, 20), (1, 20)]),
    "in_place_fp32": Family("Rows in place, fp32", [(1, 13), (14, 27)]),
    "small_fp32": Family("16 MiB of rows, fp32", [(1, 21)]),
    "single_fp32": Family("One row, fp32", [(8, 22)]),
    "r2c_1d_fp32": Family("Real-to-complex rows, fp32", [(4, 16), (17, 27)]),
    "c2r_1d_fp32": Family("Complex-to-real rows, fp32", [(4, 16), (17, 27)]),
    "r2c_1d_fp64": Family("Real-to-complex rows, fp64", [(4, 16), (17, 26)]),
    "c2r_1d_fp64": Family("Complex-to-real rows, fp64", [(4, 16), (17, 26)]),
    "c2c_2d_fp32": Family("Complex 2-D, fp32", [(4, 13)], rank=2),
    "r2c_2d_fp32": Family("Real-to-complex 2-D, fp32", [(4, 13)], rank=2),
    "c2r_2d_fp32": Family("Complex-to-real 2-D, fp32", [(4, 13)], rank=2),
    "c2c_2d_fp64": Family("Complex 2-D, fp64", [(4, 13)], rank=2),
    "r2c_2d_fp64": Family("Real-to-complex 2-D, fp64", [(4, 13)], rank=2),
    "c2r_2d_fp64": Family("Complex-to-real 2-D, fp64", [(4, 13)], rank=2),
    "in_place_2d_fp32": Family("Complex 2-D in place, fp32", [(4, 13)], rank=2),
    "c2c_3d_fp32": Family("Complex 3-D, fp32", [(4, 9)], rank=3),
    "r2c_3d_fp32": Family("Real-to-complex 3-D, fp32", [(4, 9)], rank=3),
    "c2r_3d_fp32": Family("Complex-to-real 3-D, fp32", [(4, 9)], rank=3),
    "c2c_3d_fp64": Family("Complex 3-D, fp64", [(4, 9)], rank=3),
    "r2c_3d_fp64": Family("Real-to-complex 3-D, fp64", [(4, 9)], rank=3),
    "c2r_3d_fp64": Family("Complex-to-real 3-D, fp64", [(4, 9)], rank=3),
    "in_place_3d_fp32": Family("Complex 3-D in place, fp32", [(4, 9)], rank=3),
}


@dataclass(frozen=True)
class Workload:
    title: str
    ranges: list  # as a Family's
    last_with_callbacks: int = 0  # the largest log2 N at which cuFFT's callbacks are timed
    judged: bool = False  # whether errors are against a wider transform, and not the baseline


WORKLOADS = {
    "pipeline_convolution": Workload("Convolution", [(6, 12), (13, 22)], last_with_callbacks=12),
    "pipeline_spectrometer": Workload("Spectrometer", [(10, 10)], last_with_callbacks=10),
    "pipeline_spectrogram": Workload("Spectrogram", [(10, 10)]),
    "pipeline_radar": Workload("Radar", [(14, 14)]),
    "pipeline_causal": Workload("Causal convolution", [(13, 13)]),
    "pipeline_fp16": Workload("Plain fp16", [(4, 24)], judged=True),
}

# Families that share a table, a column each. Any other has a table of its own.
SHARED_TABLES = {
    title: [name for name in FAMILIES if f"_{rank}d_" in name]
    for title, rank in {"Real rows": 1, "Two dimensions": 2, "Three dimensions": 3}.items()
}

PLOT_TITLE = "Time over a device copy against N, for stagefft and cuFFT"

# The plot's panels, and the families in each.
PANELS = {
    "Rows, fp32": ["rows_fp32"],
    "Rows, fp64": ["rows_fp64"],
    "Columns, fp32": ["columns_fp32"],
    "Real rows, fp32": ["r2c_1d_fp32", "c2r_1d_fp32"],
    "N × N, fp32": ["c2c_2d_fp32", "r2c_2d_fp32", "c2r_2d_fp32"],
    "N × N × N, fp32": ["c2c_3d_fp32", "r2c_3d_fp32", "c2r_3d_fp32"],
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

SHARED_LEGEND = (
    "In the tables below, a cell has the speed over cuFFT and, in brackets, stagefft's time over "
    "that of a device copy. `c2c` and `in_place` are complex, `r2c` is real-to-complex and `c2r` "
    "complex-to-real. The real side is 1 GiB, and so is the copy; complex 512³ in fp64 is 2 GiB."
)

WORKLOAD_LEGEND = (
    "`us` is stagefft's time. A speed is the other's time over stagefft's: `mean` and `worst` are "
    "over the baseline, and `callbacks` is over the faster way with cuFFT's callbacks. Means are "
    "geometric. `error` is stagefft's largest relative L2 error, and `cuFFT's` is that of the "
    "callbacks or, for fp16, of cuFFT's own transform."
)

LENGTH_LEGEND = (
    "In the tables below, `speed` is over the baseline. Under `stagefft` and `cuFFT` are their "
    "times over that of a device copy, and `MiB` is stagefft's workspace."
)


@dataclass
class Results:
    contexts: list  # one for each file
    cases: dict  # family -> log2 N -> counters
    failures: list


def read(path):
    """A run that was stopped leaves its JSON unfinished; this keeps the cases that are whole."""
    text = path.read_text()
    with suppress(json.JSONDecodeError):
        return json.loads(text)
    for end in reversed(list(re.finditer(r'}|"benchmarks": \[', text))):
        with suppress(json.JSONDecodeError):
            document = json.loads(text[: end.end()] + "]}")
            print(f"{path} is from a run that did not finish", file=sys.stderr)
            return document
    sys.exit(f"{path} is not the JSON output of stagefft_bench")


def is_drawn(case):
    return case["name"].startswith("drawn_")


def drawn_table(documents, speed_of):
    """A header, and a row for each family of drawn sizes."""
    speeds = {}
    for document in documents:
        for case in filter(is_drawn, document["benchmarks"]):
            if case.get("error_occurred"):
                sys.exit(f"{case['name']}: {case['error_message']}")
            family, size = re.match(r"drawn_(.+?)/((?:log2)?n:\w+)", case["name"]).groups()
            size = size.removeprefix("n:")
            if small := re.fullmatch(r"(.*small)_(.+)", family):  # each has a kind and a batch of its own
                family, size = small[1], f"{small[2]} {size}"
            speeds.setdefault(family, {})[size] = speed_of(case)
    table = [["Family", "sizes", "geometric mean", "worst", "at"]]
    for family, by_size in speeds.items():
        worst = min(by_size, key=by_size.get)
        mean = geometric_mean(by_size.values())
        table.append([family, str(len(by_size)), f"{mean:.3f}", f"{by_size[worst]:.3f}", worst])
    return table


def is_job(case):
    return case["name"].startswith("job_")


def job_table(documents):
    """A header, and a row for each case of a whole job."""
    table = [["Job", "us", "speed", "stagefft", "cuFFT"]]
    for case in (case for each in documents for case in each["benchmarks"] if is_job(case)):
        if case.get("error_occurred"):
            sys.exit(f"{case['name']}: {case['error_message']}")
        copies = (f"{over_copy(case, name):.2f}" for name in ("stagefft", "cufft"))
        name = "/".join(case["name"].split("/")[:2])
        table.append([name, f"{1e3 * case['stagefft_ms']:.0f}", f"{speed(case):.2f}", *copies])
    return table


def collect(documents, names):
    """The results of the named families or workloads.

    Where files share a case, the later file's counts, whether it passed or failed.
    """
    latest = {}
    contexts = []
    for document in documents:
        for case in reversed(document["benchmarks"]):  # of repetitions, only the first plans afresh
            if is_drawn(case) or is_job(case):
                continue
            family, stages = re.match(r"(\w+)/log2n:(\d+)", case["name"]).groups()
            if family in names:
                latest[family, int(stages)] = case
                if document["context"] not in contexts:
                    contexts.append(document["context"])
    cases = {family: {} for family in names}
    failures = []
    for (family, stages), case in sorted(latest.items()):
        if case.get("error_occurred"):
            failures.append(f"{family}/log2n:{stages}: {case['error_message']}")
        else:
            cases[family][stages] = case
    return Results(contexts, {name: by for name, by in cases.items() if by}, failures)


def over_copy(case, contender):
    return case[f"{contender}_ms"] / case["copy_ms"]


def speed(case):
    return case["cufft_ms"] / case["stagefft_ms"]


def contenders_in(cases):
    return [name for name in CONTENDERS if all(f"{name}_ms" in case for case in cases.values())]


def size_table(family, cases):
    """A header, and a row for each length."""
    names = contenders_in(cases)
    table = [["N", "us", "speed", *(CONTENDERS[name] for name in names), "plan", "MiB"]]
    for stages, case in cases.items():
        table.append([
            family.size(stages),
            f"{case['stagefft_ms'] * 1000:.1f}",
            f"{speed(case):.3f}",
            *(f"{over_copy(case, name):.2f}" for name in names),
            f"{case['plan_ms']:.0f}" if "plan_ms" in case else "-",
            f"{ceil(case['stagefft_workspace_bytes'] / 2**20)}",
        ])
    return table


def shared_table(columns):
    """A header, and a row for each length, of a dictionary like Results.cases."""

    def cell(case):
        return f"{speed(case):.3f} ({over_copy(case, 'stagefft'):.2f})" if case else "-"

    family = FAMILIES[next(iter(columns))]
    table = [["N", *(re.sub(r"_\dd_", " ", name) for name in columns)]]
    for stages in sorted(set().union(*columns.values())):
        table.append([family.size(stages), *(cell(by.get(stages)) for by in columns.values())])
    return table


def measured(groups, results):
    """For each titled list of families, the cases of those that have any. Omits empty lists."""
    return {
        title: columns
        for title, names in groups.items()
        if (columns := {name: results.cases[name] for name in names if name in results.cases})
    }


def size_sections(results, shared_tables, render):
    """Legends and tables of every length. `render` makes text of a title and a table."""
    shared_names = {name for names in shared_tables.values() for name in names}
    own = [
        render(FAMILIES[name].title, size_table(FAMILIES[name], cases))
        for name, cases in results.cases.items()
        if name not in shared_names
    ]
    shared = [
        render(title, shared_table(columns))
        for title, columns in measured(shared_tables, results).items()
    ]
    return ([LEGEND, *own] if own else []) + ([SHARED_LEGEND, *shared] if shared else [])


def range_table(results):
    """A header, and a row for each range of lengths. It says so if some were not measured."""
    table = [["Speed over cuFFT", "N", "geometric mean", "worst", "at"]]
    for name, cases in results.cases.items():
        family = FAMILIES[name]
        for first, last in family.ranges:
            speeds = {n: speed(case) for n, case in cases.items() if first <= n <= last}
            if speeds:
                worst = min(speeds, key=speeds.get)
                count = last - first + 1
                table.append([
                    family.title,
                    f"{family.size(first)}..{family.size(last)}{shortfall(speeds, count)}",
                    f"{geometric_mean(speeds.values()):.3f}",
                    f"{speeds[worst]:.3f}",
                    family.size(worst),
                ])
    return table


def callback_counters(case, suffix):
    return [case[key] for key in case if key.startswith("callback_") and key.endswith(suffix)]


def callback_speeds(cases):
    """Over the faster way with callbacks, for each case that has one."""
    return [
        min(times) / case["stagefft_ms"]
        for case in cases
        if (times := callback_counters(case, "_ms"))
    ]


def error_cells(workload, cases):
    """The largest error of stagefft, and of those ways with cuFFT that are not the judge."""
    theirs = [error for case in cases for error in callback_counters(case, "_error")]
    if workload.judged:
        theirs += [case["cufft_error"] for case in cases]
    ours = max(case["stagefft_error"] for case in cases)
    return [f"{ours:.1e}", f"{max(theirs):.1e}" if theirs else "-"]


def shortfall(found, count):
    return f" (only {len(found)} of {count})" if len(found) < count else ""


def workload_row(workload, first, last, cases):
    count = last - first + 1
    times = [case["stagefft_ms"] * 1000 for case in cases]
    speeds = [speed(case) for case in cases]
    callbacks = ["-", "-"]
    if over := callback_speeds(cases):
        callbacks = [f"{geometric_mean(over):.3f}{shortfall(over, len(cases))}", f"{min(over):.3f}"]
    elif first <= workload.last_with_callbacks:
        callbacks = ["not planned", "-"]
    return [
        workload.title,
        f"2^{first}" if count == 1 else f"2^{first}..2^{last}{shortfall(cases, count)}",
        f"{times[0]:.1f}" if len(times) == 1 else f"{min(times):.1f}..{max(times):.1f}",
        f"{geometric_mean(speeds):.3f}",
        f"{min(speeds):.3f}",
        *callbacks,
        *error_cells(workload, cases),
    ]


def workload_table(results):
    """A header, and a row for each range of lengths. It says so if some were not measured."""
    speeds = ["mean", "worst", "callbacks, mean", "callbacks, worst"]
    table = [["Workload", "N", "us", *speeds, "error", "cuFFT's"]]
    for name, by_length in results.cases.items():
        for first, last in WORKLOADS[name].ranges:
            if cases := [case for stages, case in by_length.items() if first <= stages <= last]:
                table.append(workload_row(WORKLOADS[name], first, last, cases))
    return table


def length_table(workload, cases):
    """A header, and a row for each length. It omits any column that would be empty."""
    table = [["N", "us", "speed", "callbacks", "stagefft", "cuFFT", "error", "cuFFT's", "MiB"]]
    for stages, case in cases.items():
        over = callback_speeds([case])
        table.append([
            f"2^{stages}",
            f"{case['stagefft_ms'] * 1000:.1f}",
            f"{speed(case):.3f}",
            f"{over[0]:.3f}" if over else "-",
            f"{over_copy(case, 'stagefft'):.2f}",
            f"{over_copy(case, 'cufft'):.2f}",
            *error_cells(workload, [case]),
            f"{ceil(case['stagefft_workspace_bytes'] / 2**20)}",
        ])
    return list(zip(*(column for column in zip(*table) if set(column[1:]) != {"-"})))


def length_sections(results, render, full=False):
    """As size_sections, for the workloads that have many lengths, or with `full` for all."""
    tables = [
        render(WORKLOADS[name].title, length_table(WORKLOADS[name], cases))
        for name, cases in results.cases.items()
        if full or any(first < last for first, last in WORKLOADS[name].ranges)
    ]
    return [LENGTH_LEGEND, *tables] if tables else []


def remarks(results):
    """A line for each case whose label tells of callbacks that were left out."""
    return [
        f"{name}/log2n:{stages}: {case['label']}"
        for name, cases in results.cases.items()
        for stages, case in cases.items()
        if case.get("label")
    ]


def setting(results):
    form = (
        "{gpu}, CUDA {cuda_runtime} on a driver for CUDA {cuda_driver}, cuFFT {cufft}, {date:.10}."
    )
    return " ".join(dict.fromkeys(form.format(**context) for context in results.contexts))


def planning(results):
    cases = [case for family in results.cases.values() for case in family.values()]
    again = max(case["replan_ms"] for case in cases)
    warm = f"With its kernels in memory, the slowest plan takes {again:.3f} ms."
    firsts = [case["plan_ms"] for case in cases if "plan_ms" in case]
    if not firsts:
        return warm
    scope = "" if len(firsts) == len(cases) else f" of the {len(firsts)} that were timed"
    states = {each["disk_cache"] for each in results.contexts}
    cache = states.pop() if len(states) == 1 else "on in some runs"
    return (
        f"The slowest first plan{scope} takes {max(firsts):.0f} ms, "
        f"with the disk cache {cache}. {warm}"
    )


def as_text(table):
    widths = [max(map(len, column)) for column in zip(*table)]
    return "\n".join(
        " ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table
    )


def as_markdown(table):
    rule = [":--"] + ["--:"] * (len(table[0]) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [table[0], rule, *table[1:]])


def titled_text(title, table):
    return f"{title}\n{as_text(table)}"


def titled_markdown(title, table):
    return f"### {title}\n\n{as_markdown(table)}"


def summary(results, full):
    """For a terminal, so the ranges come last."""
    sizes = size_sections(results, {} if full else SHARED_TABLES, titled_text)
    return "\n\n".join([setting(results), *sizes, as_text(range_table(results)), planning(results)])


def markdown(results, plot_name):
    """`plot_name` is None if there is no plot."""
    sizes = size_sections(results, SHARED_TABLES, titled_markdown)
    return "\n\n".join([
        setting(results),
        *([f"![{PLOT_TITLE}]({plot_name})"] if plot_name else []),
        as_markdown(range_table(results)),
        planning(results),
        *sizes,
    ])


def workload_summary(results, full):
    lengths = length_sections(results, titled_text, full)
    table = as_text(workload_table(results))
    return "\n\n".join([setting(results), *lengths, WORKLOAD_LEGEND, table, *remarks(results)])


def workload_markdown(results):
    table = as_markdown(workload_table(results))
    lengths = length_sections(results, titled_markdown)
    return "\n\n".join([setting(results), table, WORKLOAD_LEGEND, *remarks(results), *lengths])


def plot(panels, path):
    # Imported here, so that the summary runs on a GPU machine without matplotlib.
    from matplotlib import rcParams
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, NullLocator

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "stagefft"})  # small, stable files
    curves = {
        "cufft": ("s-C1", "cuFFT"),
        "transposed": ("^:C1", "cuFFT between transposes"),
        "stagefft": ("o-C0", "stagefft"),
    }
    dashes = {"r2c": "--", "c2r": ":"}
    width = min(len(panels), 3)
    height = ceil(len(panels) / width)
    figure = Figure(figsize=(4 * width, 3.6 * height), layout="constrained")
    for place, (title, families) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(height, width, place)
        several = len(PANELS[title]) > 1
        for contender, (style, label) in curves.items():
            for name, cases in families.items():
                if contender not in contenders_in(cases):
                    continue
                kind = name.partition("_")[0]
                axes.plot(
                    list(cases),
                    [over_copy(case, contender) for case in cases.values()],
                    style.replace("-", dashes.get(kind, "-")),
                    markersize=3.5,
                    label=f"{label} {kind}" if several else label,
                )
        axes.set(title=title, xlabel="N", yscale="log")
        bottom, top = axes.get_ylim()
        bottom = min(bottom, 0.95)  # a copy's time is always in view
        if several:
            top *= (top / bottom) ** 0.4  # room for the legend
        ticks = [tick for tick in (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32) if tick <= top]
        axes.set_ylim(bottom, top)
        axes.set_yticks(ticks, map(str, ticks))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 4], integer=True))
        axes.xaxis.set_major_formatter("$2^{{{x:.0f}}}$")
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left", frameon=False, ncols=2 if several else 1)
    figure.supylabel("time over a device copy", fontsize="medium")
    figure.savefig(path, metadata={"Date": None})


def with_section(page, marker, text):
    """The page's text, with `text` between the marker's two lines."""
    begin, end = f"<!-- {marker}:begin -->", f"<!-- {marker}:end -->"
    before, _, rest = page.read_text().partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        sys.exit(f"{page} needs a line {begin} and, below it, a line {end}")
    return f"{before}{begin}\n\n{text}\n\n{end}{after}"


def write_page(families, workloads, overview):
    """Each of the two has a section, which stays as it is if there are no results for it."""
    page = overview.with_suffix("") / "gpu.md"
    if not families.cases and not workloads.cases:
        sys.exit(f"there are no results to write into {page}")
    missing = []
    if families.cases:
        picture = overview.with_suffix(".svg")
        panels = measured(PANELS, families)
        link = f"../{picture.name}" if panels else None
        text = with_section(page, "benchmark", markdown(families, link))
        if panels:
            plot(panels, picture)
        page.write_text(text)
        missing += [name for name in FAMILIES if name not in families.cases]
    if workloads.cases:
        page.write_text(with_section(page, "pipelines", workload_markdown(workloads)))
        missing += [name for name in WORKLOADS if name not in workloads.cases]
    if missing:
        print(f"{page} now lacks these families: {' '.join(missing)}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results",
        nargs="+",
        type=Path,
        help="files given to --benchmark_out; a case in a later one replaces that in an earlier",
    )
    parser.add_argument(
        "--full",
        action="store_true",
        help="print a table of its own for every family, with planning times and workspaces",
    )
    parser.add_argument(
        "--docs",
        nargs="?",
        type=Path,
        const=Path(__file__).resolve().parent.parent / "docs" / "performance.md",
        metavar="PAGE",
        help="also rewrite the SVG plot beside PAGE (docs/performance.md) and performance/gpu.md",
    )
    arguments = parser.parse_args()

    documents = [read(path) for path in arguments.results]
    families, workloads = collect(documents, FAMILIES), collect(documents, WORKLOADS)
    if families.cases:
        print(summary(families, arguments.full), end="\n\n" if workloads.cases else "\n")
    if workloads.cases:
        print(workload_summary(workloads, arguments.full))
    if len(drawn := drawn_table(documents, speed)) > 1:
        print(f"\nDrawn sizes, over cuFFT\n{as_text(drawn)}")
    if len(jobs := job_table(documents)) > 1:
        print(f"\nWhole jobs: speed over cuFFT, and times over a copy\n{as_text(jobs)}")
    if failures := families.failures + workloads.failures:
        sys.exit("\n".join([f"\n{len(failures)} failed, first:", *failures[:10]]))
    if arguments.docs:
        write_page(families, workloads, arguments.docs)


if __name__ == "__main__":
    main()
