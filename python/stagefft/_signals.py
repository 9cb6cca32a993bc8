"""Convolution as in scipy.signal, and the short-time transform as in PyTorch."""

import math
import operator
from collections.abc import Sequence
from typing import Literal

from stagefft._arguments import Sizes, integers, listed_axes
from stagefft._cache import run_primitive
from stagefft._frameworks import Array, Framework, Shape, common, computed_type, is_complex
from stagefft._primitives import Analysis, Convolution, Synthesis


def _in_precision(framework: Framework, x: Array, of_type: str) -> Array:
    """`x`, converted unless it is computed in the same precision as that type."""
    type = framework.type_of(x)
    wanted = computed_type(of_type, is_complex(type))
    return x if computed_type(type, is_complex(type)) == wanted else framework.astype(x, wanted)


def convolve(
    framework: Framework, a: Array, b: Array, axes: Shape, first: Shape, lengths: Shape
) -> Array:
    """As the primitive, with the larger array as its data."""
    if math.prod(b.shape) > math.prod(a.shape):
        a, b = b, a
    if computed_type(framework.type_of(b), False) == "float64":
        a = _in_precision(framework, a, "float64")
    return run_primitive(framework, Convolution(axes, first, lengths), [a, b])


def _kept(mode: str, size: int, other: int) -> tuple[int, int]:
    """The first index and the length of what a mode keeps, along one axis."""
    whole = size + other - 1
    length = {"full": whole, "same": size, "valid": max(size, other) - min(size, other) + 1}[mode]
    return (whole - length) // 2, length


def _check_shapes(a: Shape, b: Shape, axes: Shape, mode: str) -> None:
    pairs = [
        (axis in axes, a[axis], b[axis]) for axis in range(len(a)) if 1 not in (a[axis], b[axis])
    ]
    if any(size != other for convolved, size, other in pairs if not convolved):
        raise ValueError(f"incompatible shapes for in1 and in2: {tuple(a)} and {tuple(b)}")
    if mode == "valid" and any(x > y for _, x, y in pairs) and any(x < y for _, x, y in pairs):
        raise ValueError(
            "For 'valid' mode, one must be at least as large as the other in every dimension"
        )


def fftconvolve(
    in1: Array, in2: Array, mode: Literal["full", "same", "valid"] = "full", axes: Sizes = None
) -> Array:
    """The linear convolution of two arrays of one rank, as `scipy.signal.fftconvolve`."""
    framework, (a, b) = common(in1, in2)
    if a.ndim != b.ndim:
        raise ValueError("in1 and in2 should have the same dimensionality")
    if mode not in ("full", "same", "valid"):
        raise ValueError("acceptable mode flags are 'valid', 'same', or 'full'")
    if 0 in a.shape or 0 in b.shape:
        return framework.full(0, 0, computed_type(framework.type_of(a), False), a)
    given = integers(axes, "axes")
    if given == ():
        raise ValueError("when provided, axes cannot be empty")
    axes = tuple(range(a.ndim)) if given is None else listed_axes(given, a.ndim)
    _check_shapes(a.shape, b.shape, axes, mode)

    if mode == "same":  # where `a` has one element, that meets the middle one of `b`
        middles = [slice((n - 1) // 2, (n + 1) // 2) for n in b.shape]
        b = b[
            (*(middles[axis] if a.shape[axis] == 1 else slice(None) for axis in range(a.ndim)), ...)
        ]
    axes = tuple(axis for axis in axes if a.shape[axis] != 1 and b.shape[axis] != 1)
    if not axes:  # a product, as a convolution of single points
        return convolve(framework, a[..., None], b[..., None], (a.ndim,), (0,), (1,))[..., 0]
    kept = [_kept(mode, a.shape[axis], b.shape[axis]) for axis in axes]
    return convolve(
        framework, a, b, axes, tuple(each[0] for each in kept), tuple(each[1] for each in kept)
    )


def _frame_sizes(
    n_fft: int, hop_length: int | None, win_length: int | None
) -> tuple[int, int, int]:
    n = operator.index(n_fft)
    hop = n // 4 if hop_length is None else operator.index(hop_length)
    width = n if win_length is None else operator.index(win_length)
    if n < 1 or hop < 1 or not 0 < width <= n:
        raise ValueError(
            f"n_fft is {n}, hop_length {hop} and win_length {width}; "
            "all must be positive, and win_length at most n_fft"
        )
    return n, hop, width


def _whole_window(
    framework: Framework, x: Array, given: Sequence[Array], n: int, width: int
) -> Array:
    """The given window or else ones, with zeros on both sides to make `n` points."""
    type = computed_type(framework.type_of(x), False)
    window = (
        _in_precision(framework, given[0], type) if given else framework.full(width, 1, type, x)
    )
    if tuple(window.shape) != (width,):
        raise ValueError(
            f"window has the shape {tuple(window.shape)}; it needs ({width},), as win_length says"
        )
    if width == n:
        return window
    zeros = [
        framework.full(count, 0, framework.type_of(window), x)
        for count in ((n - width) // 2, (n - width + 1) // 2)
    ]
    return _joined(framework, [zeros[0], window, zeros[1]])


def _joined(framework: Framework, pieces: list[Array]) -> Array:
    xp = framework.xp
    return (xp.concatenate if hasattr(xp, "concatenate") else xp.concat)(pieces, axis=-1)


def _transposed(framework: Framework, x: Array) -> Array:
    return framework.xp.moveaxis(x, -1, -2)


def _extended(framework: Framework, x: Array, margin: int, circular: bool) -> Array:
    """For the modes of padding that Frames lacks."""
    if circular and margin > x.shape[-1]:
        raise ValueError(f"circular padding by {margin} needs at least as many samples")
    if circular:
        return _joined(framework, [x[..., x.shape[-1] - margin :], x, x[..., :margin]])
    ends = [
        framework.xp.broadcast_to(end, (*x.shape[:-1], margin)) for end in (x[..., :1], x[..., -1:])
    ]
    return _joined(framework, [ends[0], x, ends[1]])


def stft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array | None = None,
    center: bool = True,
    pad_mode: Literal["reflect", "constant", "replicate", "circular"] = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: Literal[True] | None = True,
) -> Array:
    """The spectra of frames, from (..., samples) to (..., bins, frames), as `torch.stft`.

    The result is always complex.
    """
    framework, (x, *given) = common(input) if window is None else common(input, window)
    n, hop, width = _frame_sizes(n_fft, hop_length, win_length)
    if return_complex not in (None, True):
        raise ValueError("return_complex must be True; take the parts of the result")
    if pad_mode not in ("reflect", "constant", "replicate", "circular"):
        raise ValueError(
            f"pad_mode is {pad_mode!r}; it must be reflect, constant, replicate or circular"
        )
    complex = any(is_complex(framework.type_of(each)) for each in (x, *given))
    if onesided and complex:
        raise ValueError("onesided is True, but the input or the window is complex")
    margin = n // 2 if center else 0
    if x.ndim == 0 or x.shape[-1] == 0 or x.shape[-1] + 2 * margin < n:
        raise ValueError(f"input has the shape {tuple(x.shape)}; it is too short for n_fft {n}")
    if pad_mode == "reflect" and margin >= x.shape[-1]:
        raise ValueError(f"input has {x.shape[-1]} samples; reflecting needs more than {margin}")
    if margin and pad_mode in ("replicate", "circular"):
        x, margin = _extended(framework, x, margin, pad_mode == "circular"), 0

    frames = 1 + (x.shape[-1] + 2 * margin - n) // hop
    half = not complex if onesided is None else bool(onesided)
    reflect = margin > 0 and pad_mode == "reflect"
    analysis = Analysis(n, hop, -margin, frames, int(reflect), int(half), int(bool(normalized)))
    arrays = [x, _whole_window(framework, x, given, n, width)] if given or width < n else [x]
    return _transposed(framework, run_primitive(framework, analysis, arrays))


def istft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Array:
    """The inverse of `stft`, from (..., bins, frames) to (..., samples), as `torch.istft`.

    A sample that the windows all miss cannot be recovered. It is zero, where PyTorch raises.
    """
    framework, (x, *given) = common(input) if window is None else common(input, window)
    n, hop, width = _frame_sizes(n_fft, hop_length, win_length)
    type = framework.type_of(x)
    if x.ndim < 2 or not is_complex(type) or x.shape[-1] == 0:
        raise ValueError(
            f"input is {type} {tuple(x.shape)}; it must be complex, and (..., bins, frames)"
        )
    bins, frames = x.shape[-2:]
    onesided = bins != n if onesided is None else onesided
    if bins != (n // 2 + 1 if onesided else n):
        raise ValueError(
            f"input has {bins} bins; n_fft {n} needs {n // 2 + 1} if onesided, and otherwise {n}"
        )
    taper = _whole_window(framework, x, given, n, width)
    if onesided if return_complex else is_complex(framework.type_of(taper)):
        raise ValueError(
            "return_complex needs both sides of the spectrum, and a complex window needs it"
        )
    margin = n // 2 if center else 0
    length = n + hop * (frames - 1) - 2 * margin if length is None else length
    if length < 1:
        raise ValueError(f"the signal would have {length} samples; give a positive length")

    # Each sample is divided by the squares of the windows over it. A spectrum that has only its
    # first bin gives a frame of ones, so the same plan adds those up.
    xp = framework.xp
    ones = framework.full(frames, 1, computed_type(type, True), x)[:, None]
    squares = framework.astype(taper, computed_type(type, bool(return_complex))) ** 2
    half = int(not return_complex)
    cover = run_primitive(framework, Synthesis(n, hop, -margin, length, half, 0), [ones, squares])
    rounding = 1e-30 if computed_type(type, False) == "float64" else 1e-13
    covered = xp.abs(cover) > rounding * xp.max(xp.abs(cover))
    gains = xp.where(
        covered, 1 / xp.where(covered, cover, xp.ones_like(cover)), xp.zeros_like(cover)
    )
    synthesis = Synthesis(n, hop, -margin, length, half, 1 if normalized else 2)
    return run_primitive(framework, synthesis, [_transposed(framework, x), taper, gains])
