"""The functions of scipy.fft. None overwrites its input, whatever `overwrite_x` says."""

import operator

from stagefft import _core
from stagefft._arguments import (
    Norm,
    Sizes,
    along_axis,
    cosine_1d,
    cosine_nd,
    fourier_1d,
    fourier_nd,
)
from stagefft._frameworks import Array
from stagefft._primitives import FROM_HALF, TO_HALF, WHOLE


def fft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The Fourier transform, as `scipy.fft.fft`."""
    return along_axis(fourier_1d, x, n, axis, workers, plan, norm, WHOLE, False)


def fft2(
    x: Array,
    s: Sizes = None,
    axes: Sizes = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The Fourier transform in 2-D, as `scipy.fft.fft2`."""
    return fourier_nd(x, s, axes, workers, plan, norm, WHOLE, False)


def fftn(
    x: Array,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The Fourier transform in N-D, as `scipy.fft.fftn`."""
    return fourier_nd(x, s, axes, workers, plan, norm, WHOLE, False)


def ifft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse Fourier transform, as `scipy.fft.ifft`."""
    return along_axis(fourier_1d, x, n, axis, workers, plan, norm, WHOLE, True)


def ifft2(
    x: Array,
    s: Sizes = None,
    axes: Sizes = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse Fourier transform in 2-D, as `scipy.fft.ifft2`."""
    return fourier_nd(x, s, axes, workers, plan, norm, WHOLE, True)


def ifftn(
    x: Array,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse Fourier transform in N-D, as `scipy.fft.ifftn`."""
    return fourier_nd(x, s, axes, workers, plan, norm, WHOLE, True)


def rfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Half the spectrum of real data, as `scipy.fft.rfft`."""
    return along_axis(fourier_1d, x, n, axis, workers, plan, norm, TO_HALF, False)


def rfft2(
    x: Array,
    s: Sizes = None,
    axes: Sizes = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Half the spectrum of real data in 2-D, as `scipy.fft.rfft2`."""
    return fourier_nd(x, s, axes, workers, plan, norm, TO_HALF, False)


def rfftn(
    x: Array,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Half the spectrum of real data in N-D, as `scipy.fft.rfftn`."""
    return fourier_nd(x, s, axes, workers, plan, norm, TO_HALF, False)


def irfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Real data from half its spectrum, as `scipy.fft.irfft`."""
    return along_axis(fourier_1d, x, n, axis, workers, plan, norm, FROM_HALF, True)


def irfft2(
    x: Array,
    s: Sizes = None,
    axes: Sizes = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Real data from half its spectrum in 2-D, as `scipy.fft.irfft2`."""
    return fourier_nd(x, s, axes, workers, plan, norm, FROM_HALF, True)


def irfftn(
    x: Array,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Real data from half its spectrum in N-D, as `scipy.fft.irfftn`."""
    return fourier_nd(x, s, axes, workers, plan, norm, FROM_HALF, True)


def hfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum of half a Hermitian signal, as `scipy.fft.hfft`."""
    return along_axis(fourier_1d, x, n, axis, workers, plan, norm, FROM_HALF, False)


def hfft2(
    x: Array,
    s: Sizes = None,
    axes: Sizes = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum of half a Hermitian signal in 2-D, as `scipy.fft.hfft2`."""
    return fourier_nd(x, s, axes, workers, plan, norm, FROM_HALF, False)


def hfftn(
    x: Array,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum of half a Hermitian signal in N-D, as `scipy.fft.hfftn`."""
    return fourier_nd(x, s, axes, workers, plan, norm, FROM_HALF, False)


def ihfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Half a Hermitian signal from its real spectrum, as `scipy.fft.ihfft`."""
    return along_axis(fourier_1d, x, n, axis, workers, plan, norm, TO_HALF, True)


def ihfft2(
    x: Array,
    s: Sizes = None,
    axes: Sizes = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Half a Hermitian signal from its real spectrum in 2-D, as `scipy.fft.ihfft2`."""
    return fourier_nd(x, s, axes, workers, plan, norm, TO_HALF, True)


def ihfftn(
    x: Array,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Half a Hermitian signal from its real spectrum in N-D, as `scipy.fft.ihfftn`."""
    return fourier_nd(x, s, axes, workers, plan, norm, TO_HALF, True)


def dct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The cosine transform, as `scipy.fft.dct`."""
    return along_axis(cosine_1d, x, n, axis, workers, None, norm, False, type, False, orthogonalize)


def dctn(
    x: Array,
    type: int = 2,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The cosine transform in N-D, as `scipy.fft.dctn`."""
    return cosine_nd(x, s, axes, workers, norm, False, type, False, orthogonalize)


def idct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse cosine transform, as `scipy.fft.idct`."""
    return along_axis(cosine_1d, x, n, axis, workers, None, norm, False, type, True, orthogonalize)


def idctn(
    x: Array,
    type: int = 2,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse cosine transform in N-D, as `scipy.fft.idctn`."""
    return cosine_nd(x, s, axes, workers, norm, False, type, True, orthogonalize)


def dst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The sine transform, as `scipy.fft.dst`."""
    return along_axis(cosine_1d, x, n, axis, workers, None, norm, True, type, False, orthogonalize)


def dstn(
    x: Array,
    type: int = 2,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The sine transform in N-D, as `scipy.fft.dstn`."""
    return cosine_nd(x, s, axes, workers, norm, True, type, False, orthogonalize)


def idst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse sine transform, as `scipy.fft.idst`."""
    return along_axis(cosine_1d, x, n, axis, workers, None, norm, True, type, True, orthogonalize)


def idstn(
    x: Array,
    type: int = 2,
    s: Sizes = None,
    axes: Sizes = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse sine transform in N-D, as `scipy.fft.idstn`."""
    return cosine_nd(x, s, axes, workers, norm, True, type, True, orthogonalize)


def next_fast_len(target: int, real: bool = False) -> int:
    """The length from `target` up that stagefft transforms quickest, for real and complex data."""
    if (length := operator.index(target)) < 0:
        raise ValueError("Target length must be positive")
    return length and _fast_length(length)


def _fast_length(length: int) -> int:
    return _core.next_fast_length(length)


# This is torch.compiler.assume_constant_result, without importing PyTorch.
_fast_length.__dict__["_dynamo_marked_constant"] = True
