"""Runs a primitive through a plan that is kept for the next call like it."""

import functools
import operator
import os
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from stagefft import _core
from stagefft._devices import CPU, core_device, device_name
from stagefft._frameworks import (
    Address,
    Array,
    Framework,
    Layout,
    RawLayout,
    Shape,
    computed_type,
    is_complex,
)
from stagefft._jobs import execute
from stagefft._operations import ArrayOperation
from stagefft._primitives import Primitive

# Gives the primitive for the shape and the type of the first array, and a call's other arguments.
Chooser = Callable[..., Primitive]

MOST_PLANS = 128
_CORES = os.cpu_count() or 1


class Cached(NamedTuple):
    plan: _core.Plan
    shape: Shape
    type: str
    # Of the operations that take the further arrays.
    positions: Shape


def threads_for(workers: int | None) -> int:
    """As in SciPy, a negative count goes back from the number of cores. None gives 0."""
    if workers is None:
        return 0
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -_CORES:
        raise ValueError(
            f"workers value out of range; got {workers}, must not be less than {-_CORES}"
        )
    return min(operator.index(workers) + (_CORES + 1 if workers < 0 else 0), _core.max_threads)


@functools.lru_cache(MOST_PLANS, typed=True)
def cached(
    choose: Chooser, raw: tuple[RawLayout, ...], workers: int | None, *arguments: Hashable
) -> Cached:
    x, *others = layouts = [Layout.of(each) for each in raw]
    if any(each.device != x.device for each in others):
        devices = " and ".join(device_name(each.device) for each in layouts)
        raise ValueError(f"the arrays are on {devices}; they must be on one device")
    primitive = choose(x.shape, x.type, *arguments)
    shape, complex = primitive.result(
        [each.shape for each in layouts], any(is_complex(each.type) for each in layouts)
    )
    job = primitive.job(*layouts)
    holders = [
        place for place, each in enumerate(job.operations) if isinstance(each, ArrayOperation)
    ]
    plan = _core.Plan(core_device(x.device), job, threads_for(workers))
    return Cached(plan, shape, computed_type(x.type, complex), tuple(holders))


def run(
    framework: Framework,
    choose: Chooser,
    x: Array,
    others: Sequence[Array],
    workers: int | None,
    *arguments: Hashable,
) -> Array:
    """The arrays must be readable. The arguments are part of the cache's key, so a call that hits
    spends no time on them."""
    if framework.is_traced(x, *others):
        primitive = choose(x.shape, framework.type_of(x), *arguments)
        return framework.trace(primitive, [x, *others], threads_for(workers))
    return _run(framework, choose, x, others, workers, arguments)


def run_primitive(framework: Framework, primitive: Primitive, arrays: Sequence[Array]) -> Array:
    return run(framework, _given, arrays[0], arrays[1:], None, primitive)


def run_directly(
    framework: Framework, primitive: Primitive, arrays: Sequence[Array], workers: int | None
) -> Array:
    """For a framework that has traced the call."""
    return _run(framework, _given, arrays[0], arrays[1:], workers, (primitive,))


def _run(
    framework: Framework,
    choose: Chooser,
    x: Array,
    others: Sequence[Array],
    workers: int | None,
    arguments: tuple[Hashable, ...],
) -> Array:
    _held, source, layout = framework.view(x)
    device = layout[3]
    views = [_aligned_view(framework, each) for each in others] if others else ()
    layouts = (layout, *(each[2] for each in views)) if others else (layout,)
    plan, shape, type, positions = cached(choose, layouts, workers, *arguments)
    out, target = framework.empty(shape, type, device)
    arrays = tuple(zip(positions, (each[1] for each in views), strict=True)) if others else ()
    _workspace = execute(plan, framework, device, source, target, arrays)
    return framework.finish(out, device)


def _given(shape: Shape, type: str, primitive: Primitive) -> Primitive:
    return primitive


def _aligned_view(framework: Framework, x: Array) -> tuple[object, Address, RawLayout]:
    """A GPU may load a placeholder's elements in pairs."""
    view = framework.view(x)
    return view if view[2][3] == CPU or view[1] % 16 == 0 else framework.view(framework.copy(x))


def clear_cache() -> None:
    """Forget the plans that the functions have made, and so release their tables."""
    cached.cache_clear()
