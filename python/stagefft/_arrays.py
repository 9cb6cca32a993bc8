"""Checks the arrays that a plan is called with against those that it was made for."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from stagefft._devices import device_name
from stagefft._frameworks import NUMPY, Address, Array, Framework, Layout, Shape, framework_of

# An array of any of these types may instead have their parts, along a last axis of size 2.
PARTS = {"complex32": "float16", "complex64": "float32", "complex128": "float64"} | {
    f"complex_{part}": part for part in ("bfloat16", "int8", "int16", "int32", "uint8", "uint16")
}


def type_name(dtype: Any) -> str:
    name = str(dtype)
    if name.startswith("torch.") or name in PARTS or name in ("bfloat16", "complex_int4"):
        return name.removeprefix("torch.")
    return str(np.dtype(dtype).name)


def dense(shape: Sequence[int]) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def significant(shape: Sequence[int], strides: Sequence[int]) -> Shape:
    """The strides, with 0 for those that lead nowhere."""
    if len(strides) != len(shape):
        raise ValueError(
            f"the strides are {tuple(strides)}; {tuple(shape)} needs one stride for each axis"
        )
    return tuple(
        stride if size > 1 and 0 not in shape else 0
        for size, stride in zip(shape, strides, strict=True)
    )


def on_another_device(name: str, device: int, wanted: int) -> ValueError:
    return ValueError(f"{name} is on {device_name(device)}; the plan is for {device_name(wanted)}")


def strides_as(name: str, array: Layout, shape: Shape, type: str, device: int) -> Shape:
    """The array's strides as one of this shape and type. Axes of size 1 do not count."""
    if array.device != device:
        raise on_another_device(name, array.device, device)
    sizes, strides = array.shape, significant(array.shape, array.strides)
    if array.type == PARTS.get(type) and sizes[-1:] == (2,):
        if strides[-1] != int(0 not in sizes) or any(each % 2 for each in strides[:-1]):
            raise ValueError(f"{name} has the strides {array.strides}; the parts must lie in pairs")
        sizes, strides = sizes[:-1], tuple(each // 2 for each in strides[:-1])
    elif array.type != ("uint8" if type == "complex_int4" else type):
        raise TypeError(f"{name} holds {array.type}; the plan was made for {type}")
    if [size for size in sizes if size != 1] != [size for size in shape if size != 1]:
        raise ValueError(f"{name} has the shape {array.shape}; the plan needs {shape}")
    left = (stride for size, stride in zip(sizes, strides, strict=True) if size != 1)
    return tuple(0 if size == 1 else next(left) for size in shape)


def view_of(name: str, given: object) -> tuple[Framework, object, Address, Layout]:
    framework = framework_of(given)
    array = np.asarray(given) if framework is NUMPY else given
    if framework.is_traced(array):
        raise TypeError(
            f"{name} needs gradients or tracing, which only the functions have; detach it"
        )
    held, address, raw = framework.view(array)
    return framework, held, address, Layout.of(raw)


def needs_copy(array: Array) -> bool:
    """Whether this is a NumPy array that the core cannot use where it lies."""
    return isinstance(array, np.ndarray) and not (
        array.dtype.isnative
        and array.flags.aligned
        and (array.flags.carray or math.gcd(array.itemsize, *array.strides) == array.itemsize)
    )


def writable_view(out: Array) -> tuple[Address, Layout]:
    refusal = "out is misaligned, byte-swapped or lazily conjugated, and cannot be written"
    if needs_copy(out):  # before the copy, which may not fit in memory
        raise ValueError(refusal)
    framework, held, address, layout = view_of("out", out)
    framework.start_writing(out)
    if held is not out and not (framework is NUMPY and np.may_share_memory(held, out)):
        raise ValueError(refusal)
    return address, layout
