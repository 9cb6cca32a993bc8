"""Times the Python functions beside their peers, and prints each peer's time over stagefft's.

python bench/python/compare.py cpu    # one core, against scipy.fft and ducc0
python bench/python/compare.py gpu    # against torch.fft and cupyx.scipy.fft
"""

import argparse
import concurrent.futures
import functools
import math
import random
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import stagefft
from stagefft._frameworks import framework_of

Calls = dict[str, Callable[[], object]]


class Problem(NamedTuple):
    """A batch of transforms along all the axes but the first."""

    function: str
    shape: tuple[int, ...]
    double: bool

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(range(1, len(self.shape)))

    def noise(self, xp: Any) -> Any:
        real = "float64" if self.double else "float32"
        if self.function == "rfftn":
            return xp.random.rand(*self.shape).astype(real)
        last = self.shape[-1] // 2 + 1 if self.function == "irfftn" else self.shape[-1]
        pairs = xp.random.rand(*self.shape[:-1], 2 * last).astype(real)
        return pairs.view("complex128" if self.double else "complex64")

    def call(self, module: Any, x: Any, **options: object) -> Callable[[], object]:
        return functools.partial(
            getattr(module, self.function), x, self.shape[1:], self.axes, **options
        )


def drawn_problems(seed: int, size: int) -> Iterator[Problem]:
    """Thirty, of about `size` bytes each. Half have powers of two, and the rest primes up to 7."""
    draw = random.Random(seed)
    smooth = [
        2**a * 3**b * 5**c * 7**d
        for a in range(22)
        for b in range(6)
        for c in range(5)
        for d in range(3)
    ]
    for number in range(30):
        function = ("fftn", "rfftn", "irfftn")[number % 3]
        rank = (1, 1, 1, 2, 3)[number % 5]
        double = draw.random() < 0.25
        points = size // (8 if double else 4) // (2 if function == "fftn" else 1)
        least, most = (6, 5, 4)[rank - 1], math.log2(points / 4) / rank
        lengths = [2**bits for bits in range(28)] if number % 2 else smooth
        aims = [2 ** draw.uniform(least, min(most, 22)) for _ in range(rank)]
        sides = [min((abs(math.log(n / aim)), n) for n in lengths)[1] for aim in aims]
        yield Problem(function, (max(points // math.prod(sides), 1), *sides), double)


def seconds(
    calls: Calls, repeats: int, wait: Callable[[], object] = lambda: None
) -> dict[str, float]:
    """The median of nine rounds, in each of which the calls take turns."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(9):
        for name, call in calls.items():
            call()
            wait()
            start = time.perf_counter()
            for _ in range(repeats):
                call()
            wait()
            times[name].append((time.perf_counter() - start) / repeats)
    return {name: statistics.median(each) for name, each in times.items()}


class Table:
    """Prints rows of times. Each of `pairs` names a peer, and the call of stagefft to compare."""

    def __init__(self, pairs: dict[str, str]) -> None:
        self.pairs = pairs
        self.speeds: dict[str, list[float]] = {peer: [] for peer in pairs}

    def add(self, label: object, times: dict[str, float]) -> None:
        for peer, ours in self.pairs.items():
            self.speeds[peer].append(times[peer] / times[ours])
        cells = [
            f"{ours} {1e6 * times[ours]:.2f} us" for ours in dict.fromkeys(self.pairs.values())
        ]
        cells += [f"{peer} {speeds[-1]:.2f}" for peer, speeds in self.speeds.items()]
        print(f"{label}: {', '.join(cells)}", flush=True)

    def summarize(self) -> None:
        for peer, speeds in self.speeds.items():
            mean = statistics.geometric_mean(speeds)
            print(f"over {peer}: mean {mean:.3f}, worst {min(speeds):.3f}")


def on_the_cpu(seed: int) -> None:
    import ducc0
    import scipy.fft

    row = np.ones(64, np.complex64)
    small: Calls = {"stagefft": lambda: stagefft.fft(row), "scipy": lambda: scipy.fft.fft(row)}
    Table({"scipy": "stagefft"}).add("one row of 64", seconds(small, 20000))

    table = Table({"scipy": "stagefft", "ducc0": "stagefft"})
    for problem in drawn_problems(seed, 8 << 20):
        x = problem.noise(np)
        ducc = {
            "fftn": ducc0.fft.c2c,
            "rfftn": ducc0.fft.r2c,
            "irfftn": functools.partial(
                ducc0.fft.c2r, lastsize=problem.shape[-1], forward=False, inorm=2
            ),
        }[problem.function]
        calls: Calls = {
            "stagefft": problem.call(stagefft, x, workers=1),
            "scipy": problem.call(scipy.fft, x),
            "ducc0": functools.partial(ducc, x, axes=problem.axes),
        }
        table.add(problem, seconds(calls, 2))
    table.summarize()


def bare_execution(problem: Problem, x: Any) -> Callable[[], object]:
    """C++'s `execute` on fixed arrays, with nothing of the Python layer around it."""
    out: Any = problem.call(stagefft, x)()
    inverse = problem.function == "irfftn"
    scale = 1 / math.prod(problem.shape[1:]) if inverse else 1
    plan = stagefft.Plan(
        problem.shape,
        x.dtype,
        out.dtype,
        axes=problem.axes,
        inverse=inverse,
        scale=scale,
        device="cuda",
    )._plan
    workspace = framework_of(x).empty((plan.workspace_bytes,), "uint8", 0)[0]
    return lambda: plan.execute(x.data.ptr, out.data.ptr, 0, workspace.data.ptr, (), b"")


def on_the_gpu(seed: int) -> None:
    import cupy
    import cupyx.scipy.fft
    import cupyx.scipy.signal
    import torch

    print(torch.cuda.get_device_name())
    wait = torch.cuda.synchronize
    row = torch.ones(64, dtype=torch.complex64, device="cuda")
    small: Calls = {"stagefft": lambda: stagefft.fft(row), "torch": lambda: torch.fft.fft(row)}
    Table({"torch": "stagefft"}).add("one row of 64", seconds(small, 2000, wait))

    for clips, samples, n, hop in [(256, 480000, 400, 160), (64, 1 << 20, 2048, 512)]:
        audio, window = (
            torch.rand(clips, samples, device="cuda"),
            torch.hann_window(n, device="cuda"),
        )
        spectra = stagefft.stft(audio, n, hop, window=window)
        for name, x in [("stft", audio), ("istft", spectra)]:
            options = {"window": window, "return_complex": name == "stft"}
            calls: Calls = {
                each.__name__: functools.partial(getattr(each, name), x, n, hop, **options)
                for each in (stagefft, torch)
            }
            Table({"torch": "stagefft"}).add(
                f"{name} of {clips} x {samples}, {n} / {hop}", seconds(calls, 3, wait)
            )

    for shapes in [((1 << 26,), (257,)), ((2048, 30000), (2048, 2000)), ((6000, 8000), (31, 31))]:
        a, b = (cupy.random.rand(*shape, dtype="float32") for shape in shapes)
        axes = -1 if a.shape[0] == b.shape[0] else None
        calls = {
            "stagefft": functools.partial(stagefft.fftconvolve, a, b, "same", axes),
            "cupy": functools.partial(cupyx.scipy.signal.fftconvolve, a, b, "same", axes),
        }
        Table({"cupy": "stagefft"}).add(f"fftconvolve of {shapes}", seconds(calls, 3, wait))

    problems = list(drawn_problems(seed, 1 << 29))
    inputs = [problem.noise(cupy) for problem in problems]
    with concurrent.futures.ThreadPoolExecutor(15) as threads:  # compiles the kernels ahead
        list(threads.map(lambda each, x: each.call(stagefft, x)() is None, problems, inputs))
    table = Table({"torch": "on torch", "cupy": "on cupy", "C++": "on torch"})
    for problem, x in zip(problems, inputs, strict=True):
        tensor = torch.as_tensor(x)
        calls = {
            "on torch": problem.call(stagefft, tensor),
            "torch": problem.call(torch.fft, tensor),
            "on cupy": problem.call(stagefft, x),
            "cupy": problem.call(cupyx.scipy.fft, x),
            "C++": bare_execution(problem, x),
        }
        table.add(problem, seconds(calls, 8, wait))
    table.summarize()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--seed", type=int, default=20270104)
    given = parser.parse_args()
    (on_the_cpu if given.device == "cpu" else on_the_gpu)(given.seed)
