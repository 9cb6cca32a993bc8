# An address is an integer, or an object with the buffer protocol.

from collections.abc import Sequence
from os import PathLike
from typing import Any, overload

from stagefft._jobs import Job

default_chunk_bytes: int
max_stages: int
max_threads: int

class Error(ValueError, RuntimeError): ...

class Device:
    @staticmethod
    def cpu() -> Device: ...
    @staticmethod
    def cuda(ordinal: int, /) -> Device: ...
    def synchronize(self) -> None: ...

class Operand:
    def __init__(
        self, type: str, shape: Sequence[int], strides: Sequence[int], address: Any, /
    ) -> None: ...
    @staticmethod
    def placeholder(type: str, shape: Sequence[int], strides: Sequence[int], /) -> Operand: ...
    @staticmethod
    def upload(device: Device, host: Operand, /) -> Operand: ...

class Tuning:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, path: str | PathLike[str]) -> None: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def __len__(self) -> int: ...

class Plan:
    def __init__(
        self,
        device: Device,
        job: Job,
        threads: int,
        measure: bool = ...,
        tuning: Tuning | None = ...,
        max_pass_stages: int = ...,
        max_high_stages: int = ...,
        chunk_bytes: int | None = ...,
    ) -> None: ...
    # Each of `arrays` is an operation's position and an address.
    def execute(
        self,
        source: Any,
        target: Any,
        stream: int,
        workspace: Any,
        arrays: tuple[tuple[int, Any], ...],
        parameters: bytes,
        /,
    ) -> None: ...
    @property
    def workspace_bytes(self) -> int: ...
    def describe(self) -> str: ...

class Problem:
    def __init__(
        self, shape: Sequence[int], axes: Sequence[int], inverse: bool, scale: float, /
    ) -> None: ...

class DistributedOptions:
    def __init__(
        self, grid: Sequence[int], transposed: bool, cuda_aware: bool | None, threads: int, /
    ) -> None: ...

class DistributedPlan:
    def __init__(
        self,
        communicator: object,
        device: Device,
        in_type: str,
        out_type: str,
        problem: Problem,
        options: DistributedOptions,
        /,
    ) -> None: ...
    # The first indices, and the sizes.
    @property
    def in_box(self) -> tuple[list[int], list[int]]: ...
    @property
    def out_box(self) -> tuple[list[int], list[int]]: ...
    def execute(self, source: Any, target: Any, stream: int, /) -> None: ...
    @property
    def workspace_bytes(self) -> int: ...
    def describe(self) -> str: ...

class Imported:
    def __init__(self, capsule: Any, /) -> None: ...
    # The address, shape and strides, and DLPack's code and bits.
    def describe(self) -> tuple[int, list[int], list[int], int, int]: ...

# Of the input and the output.
def shapes(job: Job, /) -> tuple[list[int], list[int]]: ...

# A DLPack producer, and its address.
def allocate(
    device: Device, ordinal: int, shape: Sequence[int], code: int, bits: int, /
) -> tuple[Any, int]: ...
def address(array: Any, /) -> int: ...
def next_fast_length(length: int, /) -> int: ...
