"""PyTorch's tensors, and the one operator through which autograd and torch.compile see a call."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, get_args

import numpy as np
import torch
from torch._C import _are_functorch_transforms_active as _in_functorch
from torch._C import _is_tracing as _in_jit_trace
from torch._C import _len_torch_dispatch_stack as _dispatch_modes
from torch.autograd import forward_ad

from stagefft import _gradients
from stagefft._cache import run_directly
from stagefft._devices import CPU, device_name
from stagefft._frameworks import (
    FLOATS,
    NARROW,
    Address,
    Array,
    Framework,
    RawLayout,
    Shape,
    computed_type,
)
from stagefft._primitives import Primitive

_DTYPES = {name: getattr(torch, name) for name in FLOATS + NARROW}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_PRIMITIVES = {each.__name__: each for each in get_args(Primitive)}
_PLAIN = (torch.Tensor, torch.nn.Parameter)


@functools.cache
def _device(device: int) -> Any:
    return torch.device(device_name(device))


class Torch(Framework):
    xp = torch

    def readable(self, x: Array) -> Array:
        return x if x.dtype in _NAMES else x.to(torch.float32)

    def view(self, x: Array) -> tuple[object, Address, RawLayout]:
        if not (x.is_cuda or x.is_cpu):
            raise TypeError(f"a tensor is on {x.device}; it must be on the CPU or on CUDA")
        if x.is_conj() or x.is_neg():
            x = x.resolve_conj().resolve_neg()
        type = _NAMES.get(x.dtype) or self.type_of(x)
        return x, x.data_ptr(), (x.shape, x.stride(), type, x.get_device(), 1)

    def empty(self, shape: Shape, type: str, device: int) -> tuple[Array, Address]:
        # PyTorch parses a size that is given by name a microsecond sooner.
        out = torch.empty(size=shape, dtype=_DTYPES[type], device=_device(device))
        return out, out.data_ptr()

    def adopt(self, x: object, like: Array) -> Array:
        array = np.asarray(x)
        if not torch.compiler.is_compiling():  # it may be reversed, big-endian or read-only
            array = array.astype(array.dtype.newbyteorder("="), order="C")
        tensor = torch.as_tensor(array, device=like.device)
        if isinstance(x, np.ndarray) and (tensor.is_floating_point() or tensor.is_complex()):
            return tensor
        return self.astype(tensor, computed_type(self.type_of(like), tensor.is_complex()))

    def owner(self, held: Array) -> object:
        return held.untyped_storage()  # Module.to gives a parameter other memory

    def type_of(self, x: Array) -> str:
        return _NAMES.get(x.dtype) or str(x.dtype)

    def astype(self, x: Array, type: str) -> Array:
        return x.to(_DTYPES[type])

    def copy(self, x: Array) -> Array:
        return x.clone(memory_format=torch.contiguous_format)

    def full(self, count: int, value: float, type: str, like: Array) -> Array:
        return like.new_full((count,), value, dtype=_DTYPES[type])

    def stream(self, device: int) -> int:
        # torch.cuda.current_stream takes longer than a small transform.
        return 0 if device == CPU else int(torch._C._cuda_getCurrentRawStream(device))

    def start_writing(self, out: Array) -> None:
        torch.autograd.graph.increment_version(out)

    def is_traced(self, *arrays: Array) -> bool:
        if torch.compiler.is_compiling():
            return True
        if forward_ad._current_level >= 0:
            raise NotImplementedError("stagefft has no forward-mode derivatives")
        for x in arrays:
            if type(x) not in _PLAIN or x.is_meta or (x.requires_grad and torch.is_grad_enabled()):
                return True
        return bool(_dispatch_modes() or _in_functorch() or _in_jit_trace())

    def untraced(self, function: Callable[..., Array]) -> Callable[..., Array]:
        return torch.compiler.disable(function) if torch.compiler.is_compiling() else function

    def trace(self, primitive: Primitive, arrays: Sequence[Array], threads: int) -> Array:
        return _operator(list(arrays), *_flattened(primitive), threads)


TORCH = Torch()


def _flattened(primitive: Primitive) -> tuple[str, list[int], list[int]]:
    """Its name, all its integers, and the length of each field, which is -1 for a lone one."""
    numbers: list[int] = []
    for field in primitive:
        numbers += field if isinstance(field, tuple) else [field]
    counts = [len(field) if isinstance(field, tuple) else -1 for field in primitive]
    return type(primitive).__name__, numbers, counts


def _restored(name: str, numbers: Sequence[int], counts: Sequence[int]) -> Primitive:
    left = iter(numbers)
    fields = [
        next(left) if count < 0 else tuple(next(left) for _ in range(count)) for count in counts
    ]
    primitive: Primitive = _PRIMITIVES[name](*fields)
    return primitive


def _compute(
    arrays: list[torch.Tensor], name: str, numbers: list[int], counts: list[int], threads: int
) -> torch.Tensor:
    return run_directly(TORCH, _restored(name, numbers, counts), arrays, threads or None)


def _fake(
    arrays: list[Array], name: str, numbers: list[int], counts: list[int], threads: int
) -> Array:
    shapes = [x.shape for x in arrays]
    shape, complex = _restored(name, numbers, counts).result(
        shapes, any(x.is_complex() for x in arrays)
    )
    return arrays[0].new_empty(
        shape, dtype=_DTYPES[computed_type(TORCH.type_of(arrays[0]), complex)]
    )


def _save(ctx: Any, inputs: tuple[Any, ...], output: Array) -> None:
    arrays, name, numbers, counts, _ = inputs
    ctx.primitive = _restored(name, numbers, counts)
    ctx.wanted = [x.requires_grad for x in arrays]
    ctx.likes = [(x.shape, x.dtype) for x in arrays]
    # The gradient of a lone array does not depend on it.
    ctx.save_for_backward(*(arrays if len(arrays) > 1 else ()))


def _backward(ctx: Any, gradient: Array) -> tuple[Any, ...]:
    shapes = [shape for shape, _ in ctx.likes]
    makers = _gradients.gradients(ctx.primitive, TORCH, gradient, shapes, ctx.saved_tensors)
    gradients = [
        _gradients.fitted(make(), shape, dtype) if wanted else None
        for make, wanted, (shape, dtype) in zip(makers, ctx.wanted, ctx.likes, strict=False)
    ]
    return gradients, None, None, None, None


_operator = torch.library.custom_op("stagefft::primitive", _compute, mutates_args=())
_operator.register_fake(_fake)
_operator.register_autograd(_backward, setup_context=_save)
