"""Plan and Pipeline: plans that the caller holds."""

import copy
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from stagefft import _core
from stagefft._arrays import (
    PARTS,
    dense,
    needs_copy,
    on_another_device,
    significant,
    strides_as,
    type_name,
    view_of,
    writable_view,
)
from stagefft._devices import CPU, core_device, parse_device
from stagefft._frameworks import NUMPY, Address, Array, Layout, Shape, computed_type, framework_of
from stagefft._jobs import Job, execute
from stagefft._operations import ArrayOperation, Convolve, Correlate, Fft, Operation


class Pipeline:
    """A batch of transforms, together with the element-wise work around them.

    `shape` is the transform's, after any Pad and before any Crop, and `axes` are transformed.
    The input holds `dtype`. By default the output holds floats or complex floats, as the operations
    give them, or doubles if the input does.

    The plan is made at once, for dense arrays or else for the given strides, which count elements.
    A call with other strides plans for those too. With effort="measure", planning times candidates
    on the GPU, and adds the winner to any `tuning`.

    Any number of threads and streams may call one pipeline at once.
    """

    in_shape: Shape
    out_shape: Shape
    # Set if the input and the output stay on the host.
    _chunk_bytes: int | None = None

    def __init__(
        self,
        shape: Sequence[int],
        operations: Sequence[Operation],
        dtype: object,
        out_dtype: object = None,
        *,
        axes: Sequence[int] = (-1,),
        inverse: bool = False,
        scale: float = 1.0,
        device: object = "cpu",
        in_strides: Sequence[int] | None = None,
        out_strides: Sequence[int] | None = None,
        effort: Literal["estimate", "measure"] = "estimate",
        tuning: _core.Tuning | None = None,
        threads: int = 0,
        max_pass_stages: int = _core.max_stages,
        max_high_stages: int = _core.max_stages,
        parameter_bytes: int = 0,
    ) -> None:
        if effort not in ("estimate", "measure"):
            raise ValueError(f'effort is {effort!r}; it must be "estimate" or "measure"')
        if len(axes) == 0:
            raise ValueError("axes is empty; it needs at least one axis to transform")
        self._device = parse_device(device)
        # What keeps the operations' arrays alive, and their layouts by the operations' positions.
        self._held: list[object] = []
        self._operands: dict[int, Layout] = {}
        self._taps_stream = 0
        steps = [self._with_operand(place, each) for place, each in enumerate(operations)]
        in_type = type_name(dtype)
        job = Job(
            tuple(shape),
            tuple(axes),
            steps,
            in_type,
            computed_type(in_type, True),
            inverse=bool(inverse),
            scale=scale,
            parameter_bytes=parameter_bytes,
            stream=self._taps_stream,
        )
        self._job = job = _with_output(job, out_dtype)
        self.in_shape, self.out_shape = (tuple(each) for each in _core.shapes(job))
        options = (threads, effort == "measure", tuning, max_pass_stages, max_high_stages)
        core, chunk_bytes = core_device(self._device), self._chunk_bytes

        # Each plan that streams holds buffers of its own.
        @functools.lru_cache(8 if chunk_bytes is None else 1)
        def plan_for(in_strides: Shape, out_strides: Shape) -> _core.Plan:
            return _core.Plan(
                core,
                dataclasses.replace(job, in_strides=in_strides, out_strides=out_strides),
                *options,
                chunk_bytes,
            )

        self._plan_for = plan_for
        self._dense_output = significant(self.out_shape, dense(self.out_shape))
        self._strides = (
            significant(self.in_shape, dense(self.in_shape) if in_strides is None else in_strides),
            self._dense_output if out_strides is None else significant(self.out_shape, out_strides),
        )
        plan_for(*self._strides)
        job = dataclasses.replace(job, stream=0)  # the taps are ready, and their stream may end

    def _with_operand(self, position: int, operation: Operation) -> Operation:
        if not isinstance(operation, ArrayOperation):
            return copy.deepcopy(operation)  # the caller may change its lists before a later plan
        name = f"the array of operations[{position}]"
        framework, held, address, layout = view_of(name, operation.array)
        are_taps = isinstance(operation, Convolve | Correlate)
        if are_taps:  # a later plan for other strides must get the same ones
            framework, held, address, layout = view_of(
                name, framework.copy(np.asarray(held) if framework is NUMPY else operation.array)
            )
            self._taps_stream = framework.stream(layout.device)
        if layout.device not in (self._device, CPU):
            raise on_another_device(name, layout.device, self._device)
        self._operands[position] = layout._replace(device=self._device)
        operand = _core.Operand(layout.type, layout.shape, layout.strides, address)
        if layout.device != self._device and not are_taps:
            operand = _core.Operand.upload(core_device(self._device), operand)
        else:
            self._held.append(framework.owner(held))
        return dataclasses.replace(operation, array=operand)

    def __call__(
        self,
        x: Array,
        out: Array | None = None,
        *,
        arrays: Mapping[int, Array] | None = None,
        parameters: Any = b"",
    ) -> Array:
        """Run on the caller's current stream, and return `out` or else a new array of x's kind.

        `out` may be `x` itself. `arrays` maps the positions of operations to arrays that they use
        this once. `parameters` has the bytes for any Function.
        """
        return framework_of(x).untraced(self._run)(x, out, arrays or {}, parameters)

    def _run(
        self, x: Array, out: Array | None, arrays: Mapping[int, Array], parameters: Any
    ) -> Array:
        job, device = self._job, self._device if self._chunk_bytes is None else CPU
        framework, _held, source, layout = view_of("x", x)
        in_strides = strides_as("x", layout, self.in_shape, job.in_type, device)
        if out is None:
            pairs = job.out_type not in ("complex64", "complex128") and job.out_type in PARTS
            shape = (*self.out_shape, 2) if pairs else self.out_shape
            result, target = framework.empty(
                shape, PARTS[job.out_type] if pairs else job.out_type, device
            )
            out_strides = self._dense_output
        else:
            target, layout = writable_view(out)
            out_strides = strides_as("out", layout, self.out_shape, job.out_type, device)
        views = {place: self._replacement(place, each) for place, each in arrays.items()}
        replacements = tuple((place, address) for place, (_, address) in views.items())
        plan = self._plan_for(in_strides, out_strides)
        if device != self._device:
            core_device(self._device).synchronize()  # the operations' arrays may be on any stream
        _workspace = execute(
            plan, framework, device, source, target, replacements, bytes(memoryview(parameters))
        )
        if out is None:
            return framework.finish(result, device)
        framework.wait(device)
        return out

    def _replacement(self, position: int, array: Array) -> tuple[object, Address]:
        if (planned := self._operands.get(position)) is None:
            raise ValueError(f"arrays names operations[{position}], which has no array")
        name = f"arrays[{position}]"
        _, held, address, layout = view_of(name, array)
        if (1,) * len(planned.shape) + layout.shape != (1,) * len(layout.shape) + planned.shape:
            raise ValueError(f"{name} has the shape {layout.shape}; the plan needs {planned.shape}")
        strides = strides_as(name, layout, planned.shape, planned.type, planned.device)
        if strides != significant(planned.shape, planned.strides):
            raise ValueError(
                f"{name} has the strides {layout.strides}; the plan needs {planned.strides}"
            )
        return held, address

    @property
    def _plan(self) -> _core.Plan:
        """For the planned strides."""
        return self._plan_for(*self._strides)

    @property
    def workspace_bytes(self) -> int:
        """What a call with the planned strides borrows from the caller's allocator."""
        return self._plan.workspace_bytes

    def describe(self) -> str:
        """The problem, the device, the operations and each pass, for people to read."""
        return self._plan.describe()


def _with_output(job: Job, out_dtype: object) -> Job:
    """The job has a complex output so far. Without `out_dtype` it keeps that if it can."""
    if out_dtype is not None:
        return dataclasses.replace(job, out_type=type_name(out_dtype))
    try:
        _core.shapes(job)
    except _core.Error as error:
        if "the operations give real values" not in str(error):
            raise
        return dataclasses.replace(job, out_type=computed_type(job.in_type, False))
    return job


class Plan(Pipeline):
    """A batch of Fourier transforms, with the options of a Pipeline.

    A real `dtype` gives half a spectrum. With a real `out_dtype` and inverse=True, the input is
    one. `shape` is then the real side's.
    """

    def __init__(
        self, shape: Sequence[int], dtype: object, out_dtype: object = None, **options: Any
    ) -> None:
        super().__init__(shape, [Fft()], dtype, out_dtype, **options)


class StreamingPipeline(Pipeline):
    """A Pipeline whose input and output stay in the host's memory, however large they are.

    A call takes the batch through the GPU in chunks of up to `chunk_bytes`, and is complete on
    return. The arrays may be memory-mapped files. The options are a Pipeline's.
    """

    def __init__(
        self,
        shape: Sequence[int],
        operations: Sequence[Operation],
        dtype: object,
        out_dtype: object = None,
        *,
        device: object = "cuda",
        chunk_bytes: int = _core.default_chunk_bytes,
        **options: Any,
    ) -> None:
        self._chunk_bytes = chunk_bytes
        super().__init__(shape, operations, dtype, out_dtype, device=device, **options)

    def _run(
        self, x: Array, out: Array | None, arrays: Mapping[int, Array], parameters: Any
    ) -> Array:
        if needs_copy(x):  # a Pipeline would read a copy of all of it
            raise ValueError(
                "x is misaligned or byte-swapped, and cannot be streamed; convert it a part at a "
                "time, and call the pipeline on each part"
            )
        return super()._run(x, out, arrays, parameters)
