"""What a plan is made from, and how one runs on a framework's memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stagefft import _core
from stagefft._devices import CPU, core_device
from stagefft._frameworks import Address, Framework
from stagefft._operations import Operation


@dataclass(frozen=True)
class Job:
    """C++'s Problem, types and operations. The operations' arrays are _core.Operand."""

    shape: Sequence[int]
    axes: Sequence[int]
    operations: Sequence[Operation]
    in_type: str
    out_type: str
    in_strides: Sequence[int] = ()
    out_strides: Sequence[int] = ()
    inverse: bool = False
    scale: float = 1.0
    parameter_bytes: int = 0
    # Taps are read after the earlier work on this stream.
    stream: int = 0


def constant(values: "np.ndarray[Any, Any]", device: int) -> _core.Operand:
    """A copy in the device's memory, which lives as long as a plan or a graph uses it."""
    dense = np.ascontiguousarray(values)
    host = _core.Operand(dense.dtype.name, dense.shape, (), dense)
    return _core.Operand.upload(core_device(device), host)


def execute(
    plan: _core.Plan,
    framework: Framework,
    device: int,
    source: Address,
    target: Address,
    arrays: tuple[tuple[int, Address], ...] = (),
    parameters: bytes = b"",
) -> object:
    """Returns the workspace. The caller must keep that until it has called `framework.finish`."""
    if device == CPU:
        plan.execute(source, target, 0, 0, arrays, parameters)
        return None
    size = plan.workspace_bytes
    workspace, address = framework.empty((size,), "uint8", device) if size else (None, 0)
    plan.execute(source, target, framework.stream(device), address, arrays, parameters)
    return workspace
