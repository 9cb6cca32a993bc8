"""The gradients of the primitives, for PyTorch.

Each is a primitive's adjoint. They are made of primitives and PyTorch's own operations, and so have
gradients in turn.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from stagefft._cache import run_primitive
from stagefft._frameworks import Array, Framework, Shape
from stagefft._primitives import (
    FROM_HALF,
    TO_HALF,
    WHOLE,
    Analysis,
    Convolution,
    Cosine,
    Fourier,
    Primitive,
    Synthesis,
    resized,
)
from stagefft._signals import convolve

# One for each of a primitive's arrays. Only those that are wanted are called.
Makers = list[Callable[[], Array]]


def gradients(
    primitive: Primitive,
    framework: Framework,
    gradient: Array,
    shapes: Sequence[Shape],
    arrays: Sequence[Array],
) -> Makers:
    """`arrays` is empty if the primitive has only one."""
    match primitive:
        case Fourier():
            return [lambda: _padded(_fourier(primitive, framework, gradient), shapes[0])]
        case Cosine():
            return [lambda: _padded(_cosine(primitive, framework, gradient), shapes[0])]
        case Convolution():
            return [
                lambda: _convolution(primitive, framework, gradient, shapes[0], arrays[1]),
                lambda: _convolution(primitive, framework, gradient, shapes[1], arrays[0]),
            ]
        case Analysis():
            return _analysis(primitive, framework, gradient, shapes[0][-1], arrays)
        case Synthesis():
            return _synthesis(primitive, framework, gradient, *arrays)


def fitted(gradient: Array, shape: Shape, dtype: Any) -> Array:
    """For an array that was broadcast, or had a narrower type than the result."""
    gradient = gradient.real if gradient.is_complex() and not dtype.is_complex else gradient
    return gradient.sum_to_size(shape).to(dtype)


def _padded(x: Array, shape: Sequence[int]) -> Array:
    """Cut, or filled with zeros, at the end of each axis."""
    if tuple(x.shape) == tuple(shape):
        return x
    changes = [(0, want - have) for have, want in zip(x.shape, shape, strict=True)]
    return torch.nn.functional.pad(x, [each for pair in reversed(changes) for each in pair])


def _along(values: Array, axis: int, like: Array) -> Array:
    return values.view(resized((1,) * like.ndim, (axis % like.ndim,), (-1,)))


def _multiplicities(n: int, axis: int, like: Array) -> Array:
    """Each bin of half a spectrum but its ends also stands for its negative."""
    bins = torch.arange(like.shape[axis], device=like.device)
    return _along(torch.where((bins == 0) | (2 * bins == n), 1, 2), axis, like)


def _fourier(forward: Fourier, framework: Framework, gradient: Array) -> Array:
    kind = {WHOLE: WHOLE, TO_HALF: FROM_HALF, FROM_HALF: TO_HALF}[forward.kind]
    n, axis = forward.lengths[-1], forward.axes[-1]
    if kind == FROM_HALF:
        gradient = gradient / _multiplicities(n, axis, gradient)
    back = run_primitive(
        framework, forward._replace(kind=kind, inverse=1 - forward.inverse), [gradient]
    )
    return back * _multiplicities(n, axis, back) if kind == TO_HALF else back


def _cosine(forward: Cosine, framework: Framework, gradient: Array) -> Array:
    """An orthogonal transform's adjoint is its inverse type. Any other lacks that one's weights."""

    def unweighted(x: Array, ends: Shape, weight: float) -> Array:
        for axis in forward.axes if ends and not forward.orthogonal else ():
            weights = x.new_ones(x.shape[axis])
            for end in ends:
                weights[end].fill_(weight)
            x = x * _along(weights, axis, x)
        return x

    inputs, outputs = forward.ends()
    adjoint = forward._replace(type={1: 1, 2: 3, 3: 2, 4: 4}[forward.type], orthogonal=1)
    back = run_primitive(framework, adjoint, [unweighted(gradient, outputs, math.sqrt(2))])
    return unweighted(back, inputs, math.sqrt(0.5))


def _convolution(
    forward: Convolution, framework: Framework, gradient: Array, shape: Shape, other: Array
) -> Array:
    """The correlation with the other array."""
    axes = forward.axes
    first = tuple(
        other.shape[axis] - 1 - each for axis, each in zip(axes, forward.first, strict=True)
    )
    lengths = tuple(shape[axis] for axis in axes)
    return convolve(framework, gradient, other.flip(axes).conj(), axes, first, lengths)


def _frames(x: Array, n: int, hop: int, first: int, count: int) -> Array:
    """With zeros past the ends."""
    end = first + (count - 1) * hop + n
    return torch.nn.functional.pad(x, [-first, end - x.shape[-1]]).unfold(-1, n, hop)


def _analysis(
    forward: Analysis, framework: Framework, gradient: Array, length: int, arrays: Sequence[Array]
) -> Makers:
    n, hop, first, count, reflect, half, root = forward
    margin = -first if reflect else 0

    def of_signal() -> Array:
        spectra = gradient / _multiplicities(n, -1, gradient) if half else gradient
        window = arrays[1].conj() if arrays else gradient.real.new_ones(n)
        adjoint = Synthesis(n, hop, first + margin, length + 2 * margin, half, root)
        whole = run_primitive(framework, adjoint, [spectra, window])
        if not reflect:
            return whole
        before, inside, after = whole.split([margin, length, margin], -1)
        pad, rest = torch.nn.functional.pad, length - 1 - margin
        return inside + pad(before.flip(-1), [1, rest]) + pad(after.flip(-1), [rest, 1])

    def of_window() -> Array:
        x = arrays[0]
        ends = x[..., 1 : margin + 1].flip(-1), x[..., length - 1 - margin : length - 1].flip(-1)
        frames = _frames(torch.cat([ends[0], x, ends[1]], -1), n, hop, first + margin, count)
        transform = Fourier(TO_HALF if half else WHOLE, 0, root, (gradient.ndim - 1,), (n,))
        return _fourier(transform, framework, gradient) * frames.conj()

    return [of_signal, of_window]


def _synthesis(
    forward: Synthesis,
    framework: Framework,
    gradient: Array,
    x: Array,
    window: Array,
    gains: Array = None,
) -> Makers:
    n, hop, first, _, half, root = forward
    weighted = gradient if gains is None else gradient * gains.conj()

    def of_spectra() -> Array:
        adjoint = Analysis(n, hop, first, x.shape[-2], 0, half, root)
        spectra = run_primitive(framework, adjoint, [weighted, window.conj()])
        return _padded(spectra * _multiplicities(n, -1, spectra) if half else spectra, x.shape)

    def of_window() -> Array:
        inverse = Fourier(FROM_HALF if half else WHOLE, 1, root, (x.ndim - 1,), (n,))
        frames = run_primitive(framework, inverse, [x])
        return _frames(weighted, n, hop, first, x.shape[-2]) * frames.conj()

    return [
        of_spectra,
        of_window,
        lambda: gradient * run_primitive(framework, forward, [x, window]).conj(),
    ]
