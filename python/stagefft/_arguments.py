"""Turns the arguments of scipy.fft's functions into primitives, and raises its errors."""

import numbers
import operator
from collections.abc import Hashable, Iterable
from typing import Any, Literal, TypeAlias

from stagefft._cache import Chooser, run
from stagefft._frameworks import Array, Framework, Shape, framework_of, is_complex
from stagefft._primitives import FROM_HALF, TO_HALF, WHOLE, Cosine, Fourier

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Sizes: TypeAlias = Iterable[int] | int | None

NO_PLAN = "Passing a precomputed plan is not supported; call a stagefft.Plan itself"
# Each may take two of a pipeline's 16 operations.
_MOST_COSINE_AXES = 4


def integers(given: Any, name: str) -> Shape | None:
    if given is None:
        return None
    try:
        listed: Any = (given,) if isinstance(given, numbers.Number) else given
        return tuple(each if isinstance(each, int) else operator.index(each) for each in listed)
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from error


def listed_axes(axes: Shape, rank: int) -> Shape:
    """Counted from 0."""
    if any(not -rank <= axis < rank for axis in axes):
        raise ValueError("axes exceeds dimensionality of input")
    axes = tuple(axis % rank for axis in axes)
    if len(set(axes)) != len(axes):
        raise ValueError("all axes must be unique")
    return axes


def _axes_and_lengths(shape: Shape, s: Shape | None, given: Shape | None) -> tuple[Shape, Shape]:
    rank = len(shape)
    if given is not None:
        axes = listed_axes(given, rank)
    elif s is not None and len(s) > rank:
        raise ValueError("shape requires more axes than are present")
    else:
        axes = tuple(range(0 if s is None else rank - len(s), rank))
    if s is None or not axes:
        return axes, tuple(shape[axis] for axis in axes)
    if len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return axes, tuple(shape[axis] if n == -1 else n for n, axis in zip(s, axes, strict=True))


def _checked(lengths: Shape) -> Shape:
    if any(n < 1 for n in lengths):
        shown = lengths[0] if len(lengths) == 1 else list(lengths)
        raise ValueError(f"invalid number of data points ({shown}) specified")
    return lengths


def _root(norm: Norm, inverse: bool) -> int:
    roots = {None: 0, "backward": 0, "ortho": 1, "forward": 2}
    if norm not in roots:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return 2 - roots[norm] if inverse else roots[norm]


def _fourier(
    shape: Shape,
    type: str,
    s: Shape | None,
    axes: Shape | None,
    norm: Norm,
    kind: int,
    inverse: bool,
) -> Fourier:
    if kind == TO_HALF and is_complex(type):
        raise TypeError("x must be a real sequence")
    axes, lengths = _axes_and_lengths(shape, s, axes)
    if not axes:
        raise ValueError("at least 1 axis must be transformed")
    if kind == FROM_HALF and s is None:
        lengths = (*lengths[:-1], 2 * (lengths[-1] - 1))
    return Fourier(kind, int(inverse), _root(norm, inverse), axes, _checked(lengths))


def _cosine(
    shape: Shape,
    _: str,
    s: Shape | None,
    axes: Shape | None,
    norm: Norm,
    sine: bool,
    type: int,
    inverse: bool,
    orthogonalize: bool | None,
) -> Cosine:
    if type not in (1, 2, 3, 4):
        raise ValueError(f"invalid {'DST' if sine else 'DCT'} type")
    axes, lengths = _axes_and_lengths(shape, s, axes)
    type = 5 - type if inverse and type in (2, 3) else type
    orthogonal = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    return Cosine(int(sine), type, int(orthogonal), _root(norm, inverse), axes, _checked(lengths))


def _as_lists(shape: Shape, n: int | None, axis: int) -> tuple[Shape | None, Shape]:
    if not -len(shape) <= operator.index(axis) < len(shape):
        raise IndexError(f"axis {axis} is out of range for an array of {len(shape)} dimensions")
    return None if n is None else _checked((n,)), (operator.index(axis),)


def fourier_1d(shape: Shape, type: str, n: int | None, axis: int, *rest: Any) -> Fourier:
    return _fourier(shape, type, *_as_lists(shape, n, axis), *rest)


def cosine_1d(shape: Shape, type: str, n: int | None, axis: int, *rest: Any) -> Cosine:
    return _cosine(shape, type, *_as_lists(shape, n, axis), *rest)


def _with_elements(framework: Framework, x: Array, axes: Shape) -> Array:
    """A plan pads from one element or more. So an empty axis that is to be padded gets a zero."""
    if all(x.shape[axis] != 0 for axis in axes):
        return x
    shape = [1 if size == 0 and axis in axes else size for axis, size in enumerate(x.shape)]
    return framework.xp.broadcast_to(framework.full(1, 0, framework.type_of(x), x), shape)


def along_axis(
    choose: Chooser,
    x: Array,
    n: int | None,
    axis: int,
    workers: int | None,
    plan: None,
    *rest: Hashable,
) -> Array:
    if plan is not None:
        raise NotImplementedError(NO_PLAN)
    framework = framework_of(x)
    x = framework.readable(x)
    if n is not None:
        n = n if isinstance(n, int) else operator.index(n)
        if 0 in getattr(x, "shape", ()):
            x = _with_elements(framework, x, listed_axes((axis,), x.ndim))
    return run(framework, choose, x, (), workers, n, axis, *rest)


def _along_axes(
    choose: Chooser,
    x: Array,
    s: Shape | None,
    axes: Shape | None,
    workers: int | None,
    *rest: Hashable,
) -> Array:
    framework = framework_of(x)
    x = framework.readable(x)
    if s is not None and 0 in getattr(x, "shape", ()):
        padded, lengths = _axes_and_lengths(x.shape, s, axes)
        x, s = _with_elements(framework, x, padded), _checked(lengths)
    return run(framework, choose, x, (), workers, s, axes, *rest)


def _rank(x: Array) -> int:
    framework = framework_of(x)
    return int(x.ndim) if hasattr(x, "ndim") else len(framework.view(framework.readable(x))[2][0])


def fourier_nd(
    x: Array,
    s: Sizes,
    axes: Sizes,
    workers: int | None,
    plan: None,
    norm: Norm,
    kind: int,
    inverse: bool,
) -> Array:
    if plan is not None:
        raise NotImplementedError(NO_PLAN)
    s, axes = integers(s, "shape"), integers(axes, "axes")
    if kind == WHOLE and (
        axes == () or (axes is None and (s == () or (s is None and _rank(x) == 0)))
    ):
        return x
    return _along_axes(_fourier, x, s, axes, workers, norm, kind, inverse)


def cosine_nd(x: Array, s: Sizes, axes: Sizes, workers: int | None, *rest: Hashable) -> Array:
    s, axes = integers(s, "shape"), integers(axes, "axes")
    if axes is None and (s is None or len(s) <= _rank(x)):
        axes = tuple(range(-(_rank(x) if s is None else len(s)), 0))
    if axes is None or len(axes) <= _MOST_COSINE_AXES:
        return x if axes == () else _along_axes(_cosine, x, s, axes, workers, *rest)
    _axes_and_lengths((1,) * _rank(x), s, axes)  # for its errors
    x = cosine_nd(x, s and s[:_MOST_COSINE_AXES], axes[:_MOST_COSINE_AXES], workers, *rest)
    return cosine_nd(x, s and s[_MOST_COSINE_AXES:], axes[_MOST_COSINE_AXES:], workers, *rest)
