#!/usr/bin/python3
"""Summarises the JSON output of stagefft_cpu_bench, and writes it into docs/performance/cpu.md."""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from report import as_markdown, as_text, drawn_table, is_drawn, read, with_section

TITLES = {
    "rows": "Complex rows",
    "r2c_1d": "Real-to-complex rows",
    "c2r_1d": "Complex-to-real rows",
    "columns": "Complex columns",
    "c2c_2d": "Complex 2-D",
    "r2c_2d": "Real-to-complex 2-D",
    "c2r_2d": "Complex-to-real 2-D",
}
SETS = [(precision, size) for precision in ("fp32", "fp64") for size in ("cached", "streamed")]


def collect(documents):
    """The cases by (family, precision, size), and then by log2 of the points in a transform."""
    cases = defaultdict(dict)
    for document in documents:
        for case in document["benchmarks"]:
            if case.get("error_occurred"):
                sys.exit(f"{case['name']}: {case['error_message']}")
            if is_drawn(case):
                continue
            *key, stages = re.match(r"(\w+)/(\w+)/(\w+)/log2n:(\d+)", case["name"]).groups()
            cases[tuple(key)][int(stages) * (2 if "2d" in key[0] else 1)] = case
    return dict(cases)


def speeds(by_stages, peer):
    return {
        stages: case[f"{peer}_us"] / case["stagefft_us"]
        for stages, case in by_stages.items()
        if f"{peer}_us" in case
    }


def summary_table(cases, peer, name):
    def cell(found):
        if not found:
            return "-"
        worst = min(found, key=found.get)
        return f"{geometric_mean(found.values()):.2f} ({found[worst]:.2f} at 2^{worst})"

    table = [[f"Speed over {name}", *(", ".join(each) for each in SETS)]]
    for family, title in TITLES.items():
        table.append([title, *(cell(speeds(cases.get((family, *each), {}), peer)) for each in SETS)])
    return table


def rows_table(cases):
    def cell(precision, size, stages):
        case = cases.get(("rows", precision, size), {}).get(stages)
        if not case:
            return "-"
        points = case["points"]
        rates = [
            5 * points * stages / case[f"{name}_us"] / 1000
            for name in ("stagefft", "fftw", "mkl")
            if f"{name}_us" in case
        ]
        return " / ".join(f"{rate:.0f}" for rate in rates)

    table = [["N", *(", ".join(each) for each in SETS)]]
    return table + [[f"2^{n}", *(cell(*each, n) for each in SETS)] for n in range(4, 23)]


def threads_table(cases):
    def cell(case):
        least, median = (case[f"one_{time}"] / case[f"two_{time}"] for time in ("least_us", "us"))
        return f"{least:.2f} ({median:.2f})"

    table = [["Two threads over one: least times (medians)", "fp32", "fp64"]]
    for size, title in {"cached": "512 KiB of rows of 4096", "alone": "One row of 2^22"}.items():
        found = [cases.get(("threads", precision, size), {}).values() for precision in table[0][1:]]
        cells = [[cell(case) for case in each] for each in found]
        table.append([title, *("".join(each) or "-" for each in cells)])
    return table


EVERYDAY = {
    "Batched complex rows": "batched_c2c_rows",
    "Batched real rows": "batched_(r2c|c2r)_rows",
    "Batched complex images": "batched_c2c_images",
    "Batched real images": "batched_(r2c|c2r)_images",
    "All of those": "batched_.*",
    "A lone row, from 256 points": "lone_.*_long",
    "2, 3 or 6 interleaved channels, complex": "channels_c2c_.*",
    "The same, real": "channels_(r2c|c2r)_.*",
    "Window, real transform, power": "job_windowed_power",
    "STFT": "job_stft",
    "int16, transform, power, sum": "job_summed_power",
    "Convolution": "job_convolution",
    "Causal filter of real rows": "job_causal_filter",
    "Transform, shift, magnitude": "job_centred_magnitude",
    "DCT-II, over FFTW's own": "job_cosines",
    "All those pipelines": "job_.*",
}
LONE = {"Complex": "lone_c2c_short", "Real, even": "lone_(r2c|c2r)_short", "Real, odd": "lone_(r2c|c2r)_short"}


def everyday_report(documents, render):
    """Empty if the documents have none of those families."""

    def cases_of(families, precision):
        found = []
        for case in (case for each in documents for case in each["benchmarks"]):
            if match := re.match(rf"drawn_(?:{families})/{precision}/cached/(log2)?n:(?P<n>\w+)", case["name"]):
                size, is_log = match["n"], match.groups()[-2]
                sides = 2 if "images" in case["name"] else 1
                found.append((" × ".join([str(2 ** int(size))] * sides) if is_log else size.replace("x", " × "), case))
        return found

    def speed_cell(found):
        if not found:
            return "-"
        speeds = [(case["fftw_us"] / case["stagefft_us"], size) for size, case in found]
        worst, size = min(speeds)
        return f"{geometric_mean(speed for speed, _ in speeds):.2f} ({worst:.2f} at {size})"

    def delay_cell(title, found):
        delays = sorted(
            (1e3 * (case["stagefft_us"] - case["fftw_us"]), size)
            for size, case in found
            if title == "Complex" or int(size) % 2 == ("odd" in title)
        )
        return f"{delays[len(delays) // 2][0]:.0f} ({delays[-1][0]:.0f} at {delays[-1][1]})" if delays else "-"

    precisions = ["fp32", "fp64"]
    if not any(cases_of("(batched|lone|channels|job)_.*", each) for each in precisions):
        return ""
    context = documents[-1]["context"]
    return "\n\n".join([
        f"{context['stagefft']}, `{context['fftw']}`, seed {context['seed']}, {context['date'][:10]}.",
        render([["Speed over FFTW: mean (worst)", *precisions]] + [
            [title, *(speed_cell(cases_of(families, each)) for each in precisions)]
            for title, families in EVERYDAY.items()
        ]),
        render([["A lone row of 10 to 255 points, in ns more than FFTW: median (worst)", *precisions]] + [
            [title, *(delay_cell(title, cases_of(families, each)) for each in precisions)]
            for title, families in LONE.items()
        ]),
    ])


def report(documents, render):
    cases = collect(documents)
    context = documents[-1]["context"]
    plans = [
        case.get("plan_ms", 0) for by in cases.values() for n, case in by.items() if n <= 20
    ]
    mkl = f", MKL {context['mkl']}" if "mkl" in context else ""
    return "\n\n".join([
        f"{context['stagefft']}, `{context['fftw']}`{mkl}, {context['date'][:10]}.",
        "A cell has the geometric mean over N and, in brackets, the worst.",
        render(summary_table(cases, "fftw", "FFTW")),
        *([render(summary_table(cases, "mkl", "MKL"))] if mkl else []),
        render(threads_table(cases)),
        f"The slowest plan of up to 2^20 points takes {max(plans, default=0):.2f} ms.",
        f"Complex rows in GFLOP/s, as 5·N·log2 N: stagefft / FFTW{' / MKL' if mkl else ''}.",
        render(rows_table(cases)),
    ])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files given to --benchmark_out")
    parser.add_argument("--docs", action="store_true", help="also rewrite docs/performance/cpu.md")
    arguments = parser.parse_args()
    documents = [read(path) for path in arguments.results]
    if len(drawn := drawn_table(documents, lambda case: case["fftw_us"] / case["stagefft_us"])) > 1:
        print(f"Drawn sizes, over FFTW\n{as_text(drawn)}\n")
    page = Path(__file__).resolve().parent.parent / "docs" / "performance" / "cpu.md"
    sections = {"everyday": everyday_report, "cpu": report if collect(documents) else lambda *_: ""}
    for marker, make in sections.items():
        if text := make(documents, as_text):
            print(text)
            if arguments.docs:
                page.write_text(with_section(page, marker, make(documents, as_markdown)))


if __name__ == "__main__":
    main()
