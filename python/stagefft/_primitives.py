"""The five kinds of plan that the functions run. Each has its gradients in _gradients.py.

A primitive holds only integers, so that it can be a key of the plan cache and an argument of a
PyTorch operator. `result` gives the shape of the output and whether it is complex, and also works
on symbolic sizes. `job` gives the plan. Any array after the first is a placeholder in it.

`root` says how the result is scaled: by N ** (-root / 2).
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from stagefft import _core
from stagefft import _operations as ops
from stagefft._frameworks import Layout, Shape, computed_type, is_complex
from stagefft._jobs import Job, constant

# The kinds of Fourier transform: between whole spectra, and to or from half a spectrum.
WHOLE, TO_HALF, FROM_HALF = range(3)

Result: TypeAlias = tuple[Shape, bool]


def resized(shape: Sequence[int], axes: Shape, lengths: Sequence[int]) -> Shape:
    new = dict(zip(axes, lengths, strict=True))
    return tuple(new.get(axis, size) for axis, size in enumerate(shape))


def halved(lengths: Shape) -> Shape:
    return (*lengths[:-1], lengths[-1] // 2 + 1)


def padding(shape: Shape, axes: Shape, lengths: Shape) -> list[ops.Operation]:
    """An axis that is too long needs nothing, since the plan reads only its start."""
    have = [min(shape[axis], length) for axis, length in zip(axes, lengths, strict=True)]
    return [ops.Pad(have)] if tuple(have) != lengths else []


def placeholder(array: Layout) -> _core.Operand:
    return _core.Operand.placeholder(array.type, array.shape, array.strides)


def job_on(
    x: Layout, shape: Shape, axes: Shape, steps: Sequence[ops.Operation], complex: bool
) -> Job:
    return Job(shape, axes, steps, x.type, computed_type(x.type, complex), x.strides)


class Fourier(NamedTuple):
    kind: int
    # The sign of the exponent is positive.
    inverse: int
    root: int
    axes: Shape
    lengths: Shape

    def result(self, shapes: Sequence[Shape], complex: bool) -> Result:
        lengths = halved(self.lengths) if self.kind == TO_HALF else self.lengths
        return resized(shapes[0], self.axes, lengths), self.kind != FROM_HALF

    def job(self, x: Layout) -> Job:
        # Real transforms have one sign each. Conjugating the spectrum gives the other.
        steps: list[ops.Operation] = []
        if self.kind == FROM_HALF and not is_complex(x.type):
            steps.append(ops.Multiply(constant(np.ones(1, computed_type(x.type, True)), x.device)))
        elif self.kind == FROM_HALF and not self.inverse:
            steps.append(ops.Conjugate())
        lengths = halved(self.lengths) if self.kind == FROM_HALF else self.lengths
        steps += [*padding(x.shape, self.axes, lengths), ops.Fft(self.kind == WHOLE)]
        if self.kind == TO_HALF and self.inverse:
            steps.append(ops.Conjugate())
        shape = resized(x.shape, self.axes, self.lengths)
        return dataclasses.replace(
            job_on(x, shape, self.axes, steps, self.kind != FROM_HALF),
            inverse=bool(self.inverse) if self.kind == WHOLE else self.kind == FROM_HALF,
            scale=math.prod(self.lengths) ** (-self.root / 2),
        )


class Cosine(NamedTuple):
    """A cosine or sine transform. Its N is the period of the data's symmetric extension."""

    sine: int
    type: int
    orthogonal: int
    root: int
    axes: Shape
    lengths: Shape

    def ends(self) -> tuple[Shape, Shape]:
        """To be orthogonal, it multiplies these inputs by sqrt(2), and divides these outputs."""
        end = (-1,) if self.sine else (0,)
        both = () if self.sine else (0, -1)
        return {1: (both, both), 2: ((), end), 3: (end, ()), 4: ((), ())}[self.type]

    def result(self, shapes: Sequence[Shape], complex: bool) -> Result:
        return resized(shapes[0], self.axes, self.lengths), complex

    def job(self, x: Layout) -> Job:
        if is_complex(x.type):  # its parts are one more batch axis
            part = "float16" if x.type == "complex32" else computed_type(x.type, False)
            x = Layout((*x.shape, 2), (*(2 * each for each in x.strides), 1), part, x.device)
        shape = resized(x.shape, self.axes, self.lengths)

        def weighted(ends: Shape, weight: float, sizes: Shape) -> list[ops.Operation]:
            products: list[ops.Operation] = []
            for axis in self.axes if ends and self.orthogonal else ():
                weights = np.ones(shape[axis], computed_type(x.type, False))
                weights[list(ends)] = weight
                along = resized((1,) * len(shape), (axis,), (-1,))
                products.append(
                    ops.Multiply(constant(weights[: sizes[axis]].reshape(along), x.device))
                )
            return products

        steps = [
            *weighted(self.ends()[0], math.sqrt(2), x.shape),
            *padding(x.shape, self.axes, self.lengths),
            (ops.Dst if self.sine else ops.Dct)(self.type),
            *weighted(self.ends()[1], math.sqrt(0.5), shape),
        ]
        extra = 0 if self.type > 1 else 1 if self.sine else -1
        period = math.prod(max(2 * (length + extra), 1) for length in self.lengths)
        return dataclasses.replace(
            job_on(x, shape, self.axes, steps, False), scale=period ** (-self.root / 2)
        )


class Convolution(NamedTuple):
    """The part of a linear convolution that has these lengths from index `first`, which may reach
    past its ends. The two arrays have one rank, and are broadcast along the other axes."""

    axes: Shape
    first: Shape
    lengths: Shape

    def result(self, shapes: Sequence[Shape], complex: bool) -> Result:
        both = [taps if size == 1 else size for size, taps in zip(*shapes, strict=True)]
        return resized(both, self.axes, self.lengths), complex

    def job(self, x: Layout, taps: Layout) -> Job:
        complex = is_complex(x.type) or is_complex(taps.type)
        # The circular convolution may wrap round, as long as that misses the part that is kept.
        circle = []
        for axis, first, length in zip(self.axes, self.first, self.lengths, strict=True):
            sizes = (x.shape[axis], taps.shape[axis])
            circle.append(
                _core.next_fast_length(max(*sizes, sum(sizes) - 1 - first, max(first, 0) + length))
            )
        shape = resized(self.result((x.shape, taps.shape), complex)[0], self.axes, circle)
        strides = tuple(
            0 if size == 1 else each for size, each in zip(x.shape, x.strides, strict=True)
        )
        steps = [
            *padding(x.shape, self.axes, tuple(circle)),
            ops.Convolve(placeholder(taps)),
            ops.Crop(self.lengths, self.first),
        ]
        return job_on(x._replace(strides=strides), shape, self.axes, steps, complex)


class Analysis(NamedTuple):
    """From signals (..., samples), and perhaps a window, to spectra (..., frames, bins)."""

    n: int
    hop: int
    first: int
    frames: int
    reflect: int
    half: int
    root: int

    def result(self, shapes: Sequence[Shape], complex: bool) -> Result:
        return (*shapes[0][:-1], self.frames, self.n // 2 + 1 if self.half else self.n), True

    def job(self, x: Layout, *window: Layout) -> Job:
        steps = [
            ops.Frames(-2, self.hop, x.shape[-1], self.first, bool(self.reflect)),
            *(ops.Multiply(placeholder(each)) for each in window),
            ops.Fft(not self.half),
        ]
        signal = x._replace(strides=(*x.strides[:-1], 0, x.strides[-1]))
        job = job_on(signal, (*x.shape[:-1], self.frames, self.n), (-1,), steps, True)
        return dataclasses.replace(job, scale=self.n ** (-self.root / 2))


class Synthesis(NamedTuple):
    """From spectra (..., frames, bins), a window, and perhaps a gain for each sample, to signals
    (..., length)."""

    n: int
    hop: int
    first: int
    length: int
    half: int
    root: int

    def result(self, shapes: Sequence[Shape], complex: bool) -> Result:
        return (*shapes[0][:-2], self.length), not self.half

    def job(self, x: Layout, window: Layout, *gains: Layout) -> Job:
        steps = [
            *padding(x.shape, (-1,), halved((self.n,)) if self.half else (self.n,)),
            ops.Fft(),
            ops.Multiply(placeholder(window)),
            ops.OverlapAdd(-2, self.hop, self.length, self.first),
            *(ops.Multiply(placeholder(each)) for each in gains),
        ]
        job = job_on(x, (*x.shape[:-1], self.n), (-1,), steps, not self.half)
        return dataclasses.replace(job, inverse=True, scale=self.n ** (-self.root / 2))


Primitive: TypeAlias = Fourier | Cosine | Convolution | Analysis | Synthesis
