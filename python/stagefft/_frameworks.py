"""All that differs between arrays of NumPy, CuPy and other DLPack producers.

Types go by their names, such as "complex64". _torch.py has PyTorch's part.
"""

import abc
import math
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from stagefft import _core
from stagefft._devices import CPU, core_device

if TYPE_CHECKING:
    from stagefft._primitives import Primitive

Array: TypeAlias = Any
Address: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
# A Layout whose strides are still to be divided by the last item. Calls make one each time.
RawLayout: TypeAlias = tuple[Shape, Shape, str, int, int]

FLOATS = ("float16", "float32", "float64", "complex64", "complex128")
# The library reads these as they are, and computes in single precision.
NARROW = ("bfloat16", "complex32", "int8", "int16", "int32", "uint8", "uint16")


class Layout(NamedTuple):
    shape: Shape
    strides: Shape
    type: str
    device: int

    @staticmethod
    def of(raw: RawLayout) -> "Layout":
        shape, strides, type, device, unit = raw
        return Layout(tuple(shape), tuple(stride // unit for stride in strides), type, device)


def is_complex(type: str) -> bool:
    return type.startswith("complex")


def computed_type(type: str, complex: bool) -> str:
    """The real or complex type in the precision that the library computes `type` in."""
    if type in ("float64", "complex128"):
        return "complex128" if complex else "float64"
    return "complex64" if complex else "float32"


class Framework(abc.ABC):
    # Its NumPy-like functions.
    xp: Any

    @abc.abstractmethod
    def readable(self, x: object) -> Array:
        """An array of a type that the functions take. Others are converted."""

    @abc.abstractmethod
    def view(self, x: Array) -> tuple[object, Address, RawLayout]:
        """What must be kept alive, its address and its layout. If the memory does not simply hold
        the values, these are a copy's."""

    @abc.abstractmethod
    def empty(self, shape: Shape, type: str, device: int) -> tuple[Array, Address]:
        """Dense and row-major."""

    def adopt(self, x: object, like: Array) -> Array:
        """Takes a list or a NumPy array to the device of `like`."""
        return self.xp.asarray(x)

    def type_of(self, x: Array) -> str:
        return self.view(x)[2][2]

    def astype(self, x: Array, type: str) -> Array:
        return self.xp.asarray(x, dtype=getattr(self.xp, type))

    def copy(self, x: Array) -> Array:
        return x.copy()

    def owner(self, held: object) -> object:
        """What keeps the memory of a view alive, whatever the caller does to the array later."""
        return held

    def full(self, count: int, value: float, type: str, like: Array) -> Array:
        return self.xp.full((count,), value, dtype=getattr(self.xp, type))

    def stream(self, device: int) -> int:
        """The caller's current one."""
        return 0

    def wait(self, device: int) -> None:  # noqa: B027
        """Returns once the framework may use, or free, the arrays of the work that was queued."""

    def finish(self, out: Array, device: int) -> Array:
        """Turns what `empty` gave into the caller's kind, once its work is queued."""
        return out

    def start_writing(self, out: Array) -> None:
        """Raises unless the library may overwrite a caller's array."""
        raise TypeError(f"out is a {type(out).__name__}; it must be of NumPy, PyTorch or CuPy")

    def is_traced(self, *arrays: Array) -> bool:
        """Whether the framework must see the call, for gradients or for a compiler."""
        return False

    def untraced(self, function: Callable[..., Array]) -> Callable[..., Array]:
        """The function, hidden from any compiler that is tracing its caller."""
        return function

    def trace(self, primitive: "Primitive", arrays: Sequence[Array], threads: int) -> Array:
        raise NotImplementedError


class NumPy(Framework):
    xp: Any = np
    _floats = {np.dtype(name): name for name in FLOATS}

    def readable(self, x: object) -> Array:
        array = self.xp.asarray(x)
        if array.dtype in self._floats or array.dtype.name == "bfloat16":
            return array
        if array.dtype.kind not in "fc":
            return array.astype(np.float64)
        if (native := array.dtype.newbyteorder("=")) not in self._floats:
            raise TypeError(f"stagefft has no {array.dtype}; convert it to double precision")
        return array.astype(native)

    def view(self, x: Array) -> tuple[object, Address, RawLayout]:
        size = x.itemsize
        if not (x.flags.carray or (x.flags.aligned and math.gcd(size, *x.strides) == size)):
            x = x.copy()
        if (type := self._floats.get(x.dtype)) is None:
            x = x.astype(x.dtype.newbyteorder("="), copy=False)
            type = x.dtype.name
        return x, x, (x.shape, x.strides, type, CPU, size)

    def empty(self, shape: Shape, type: str, device: int) -> tuple[Array, Address]:
        out = np.empty(shape, type)
        # Whole cache lines are stored faster, and NumPy aligns to 16 bytes only.
        if (size := out.nbytes) >= 4096 and _core.address(out) % 64:
            del out
            memory = np.empty(size + 64, np.uint8)
            out = np.ndarray(shape, type, memory, -_core.address(memory) % 64)
        return out, out

    def start_writing(self, out: Array) -> None:
        if not isinstance(out, np.ndarray):
            super().start_writing(out)
        if not out.flags.writeable:
            raise ValueError("out is read-only")


class CuPy(NumPy):
    def __init__(self) -> None:
        self.xp = sys.modules["cupy"]

    def readable(self, x: Array) -> Array:
        if x.dtype in self._floats or x.dtype.name == "bfloat16":
            return x
        with x.device:
            return super().readable(x)

    def adopt(self, x: object, like: Array) -> Array:
        with like.device:
            return super().adopt(x, like)

    def full(self, count: int, value: float, type: str, like: Array) -> Array:
        with like.device:
            return super().full(count, value, type, like)

    def view(self, x: Array) -> tuple[object, Address, RawLayout]:
        if math.gcd(x.itemsize, x.data.ptr, *x.strides) != x.itemsize:
            raise ValueError(f"a CuPy array of {x.dtype} is not aligned to its elements")
        if not x.dtype.isnative:
            raise TypeError(f"a CuPy array is {x.dtype}; it must have the native byte order")
        type = self._floats.get(x.dtype) or x.dtype.name
        return x, x.data.ptr, (x.shape, x.strides, type, x.data.device_id, x.itemsize)

    def empty(self, shape: Shape, type: str, device: int) -> tuple[Array, Address]:
        with self.xp.cuda.Device(device):
            out = self.xp.empty(shape, type)
        return out, out.data.ptr

    def stream(self, device: int) -> int:
        return int(self.xp.cuda.get_current_stream(device).ptr)

    def start_writing(self, out: Array) -> None:
        pass


class Dlpack(Framework):
    """Any other producer. Its allocator and its streams are unknown, so on a GPU the work goes on
    the default stream, and is waited for."""

    _codes = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
    # DLPack's devices: the CPU and pinned memory, and a GPU's own and managed memory.
    _hosts = (1, 3)
    _gpus = (2, 13)

    def __init__(self, example: Array) -> None:
        namespace = getattr(example, "__array_namespace__", None)
        self.xp = namespace() if namespace else np

    def readable(self, x: object) -> Array:
        return x if self.type_of(x) in FLOATS + NARROW else self.astype(x, "float64")

    def view(self, x: Array) -> tuple[object, Address, RawLayout]:
        kind, ordinal = x.__dlpack_device__()
        if kind not in self._hosts + self._gpus:
            raise TypeError(
                f"an array is on DLPack device {kind}; it must be on the CPU or on CUDA"
            )
        default_stream = 1 if kind in self._gpus else None
        try:
            capsule = x.__dlpack__(stream=default_stream, max_version=(1, 0))
        except TypeError:  # DLPack before 1.0, which cannot pass an array that is read-only
            capsule = x.__dlpack__(stream=default_stream)
        held = _core.Imported(capsule)
        address, shape, strides, code, bits = held.describe()
        family = next((name for name, known in self._codes.items() if known == code), "unknown")
        device = ordinal if kind in self._gpus else CPU
        return held, address, (tuple(shape), tuple(strides), f"{family}{bits}", device, 1)

    def empty(self, shape: Shape, type: str, device: int) -> tuple[Array, Address]:
        family = type.rstrip("0123456789")
        bits = int(type.removeprefix(family))
        return _core.allocate(core_device(device), device, shape, self._codes[family], bits)

    def astype(self, x: Array, type: str) -> Array:
        return super().astype(np.from_dlpack(x) if self.xp is np else x, type)

    def copy(self, x: Array) -> Array:
        return self.xp.from_dlpack(x, copy=True)

    def wait(self, device: int) -> None:
        core_device(device).synchronize()

    def finish(self, out: Array, device: int) -> Array:
        self.wait(device)
        return out if self.xp is np and device != CPU else self.xp.from_dlpack(out)


NUMPY = NumPy()
_by_type: dict[type, Framework] = {np.ndarray: NUMPY, list: NUMPY}


def framework_of(x: object) -> Framework:
    if (known := _by_type.get(type(x))) is not None:
        return known
    # A framework that has not been imported has no arrays.
    found: Framework
    if "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor):
        from stagefft._torch import TORCH as found
    elif "cupy" in sys.modules and isinstance(x, sys.modules["cupy"].ndarray):
        found = CuPy()
    elif hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray):
        found = Dlpack(x)
    else:
        return NUMPY
    _by_type[type(x)] = found
    return found


def _is_bare(x: object) -> bool:
    """Whether it has DLPack and no functions of its own, such as those for slicing."""
    framework = framework_of(x)
    return isinstance(framework, Dlpack) and framework.xp is np


def common(*arrays: Any) -> tuple[Framework, list[Array]]:
    """The arrays in one framework, and readable. Lists and NumPy's arrays join any other's."""
    arrays = tuple(np.from_dlpack(x) if _is_bare(x) else x for x in arrays)
    frameworks = [framework_of(x) for x in arrays]
    others = [(each, x) for each, x in zip(frameworks, arrays, strict=True) if each is not NUMPY]
    chosen, like = others[0] if others else (NUMPY, None)
    if any(each.xp is not chosen.xp for each, _ in others):
        names = " and ".join(type(x).__module__ for _, x in others)
        raise TypeError(f"the arrays are of {names}; they must be of one framework")
    return chosen, [
        chosen.readable(chosen.adopt(x, like) if each is NUMPY else x)
        for each, x in zip(frameworks, arrays, strict=True)
    ]
