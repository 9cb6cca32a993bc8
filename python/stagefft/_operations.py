"""The operations of a Pipeline. docs/pipelines.md has their order and their rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from stagefft._frameworks import Array


class Operation:
    """The base of the operations."""


@dataclass(frozen=True)
class ArrayOperation(Operation):
    """Its array is broadcast against the data, as in NumPy."""

    array: Array


@dataclass(frozen=True)
class Frames(Operation):
    """The input is a signal of `length` samples. Index f of the batch axis `axis` is the frame that
    begins at sample `first + f * hop`. Past the ends are zeros, or with `reflect` reflections."""

    axis: int
    hop: int
    length: int
    first: int = 0
    reflect: bool = False


@dataclass(frozen=True)
class Multiply(ArrayOperation):
    """Multiplies by an array, which every execution reads anew."""

    conjugated: bool = False


@dataclass(frozen=True)
class Add(ArrayOperation):
    """Adds an array, which every execution reads anew."""


@dataclass(frozen=True)
class Function(Operation):
    """CUDA source that defines `apply`, for each element. For a GPU only."""

    source: str


@dataclass(frozen=True)
class Conjugate(Operation):
    """The complex conjugate."""


@dataclass(frozen=True)
class RealPart(Operation):
    """The real part."""


@dataclass(frozen=True)
class Magnitude(Operation):
    """The absolute value."""


@dataclass(frozen=True)
class Power(Operation):
    """The squared magnitude."""


@dataclass(frozen=True)
class Log(Operation):
    """`factor * ln(max(x, floor))`, of real data."""

    floor: float = 0.0
    factor: float = 1.0


@dataclass(frozen=True)
class Sum(Operation):
    """Over a batch axis, which has size 1 from then on."""

    axis: int


@dataclass(frozen=True)
class Pad(Operation):
    """The input has only these lengths along the transformed axes, from `first` or 0."""

    lengths: Sequence[int]
    first: Sequence[int] = ()


@dataclass(frozen=True)
class Shift(Operation):
    """NumPy's ifftshift before an Fft, and its fftshift after one."""


@dataclass(frozen=True)
class Fft(Operation):
    """The transform. Real data gives half a spectrum, unless `full_spectrum` is set."""

    full_spectrum: bool = False


@dataclass(frozen=True)
class Dct(Operation):
    """The cosine transform of type 1 to 4, not normalised."""

    type: int = 2


@dataclass(frozen=True)
class Dst(Operation):
    """The sine transform of type 1 to 4, not normalised."""

    type: int = 2


@dataclass(frozen=True)
class Convolve(ArrayOperation):
    """The circular convolution with an array of taps, which is read once."""


@dataclass(frozen=True)
class Correlate(ArrayOperation):
    """The circular correlation with an array of taps, which is read once."""


@dataclass(frozen=True)
class Filter(ArrayOperation):
    """Transforms, multiplies by a spectrum that every execution reads anew, and transforms back."""

    full_spectrum: bool = False


@dataclass(frozen=True)
class Crop(Operation):
    """The output has only these lengths along the transformed axes, from `first` or 0."""

    lengths: Sequence[int]
    first: Sequence[int] = ()


@dataclass(frozen=True)
class OverlapAdd(Operation):
    """The output is a signal of `length` samples. Index f of the batch axis `axis` is added to it
    from sample `first + f * hop` on."""

    axis: int
    hop: int
    length: int
    first: int = 0
