"""Transforms of arrays that are shared out among the ranks of an mpi4py communicator."""

import contextlib
import ctypes
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mpi4py import MPI

from stagefft import _core
from stagefft._arrays import dense, significant, strides_as, type_name, view_of, writable_view
from stagefft._devices import core_device, parse_device
from stagefft._frameworks import FLOATS, Array, Layout, Shape, computed_type

__all__ = ["Box", "DistributedPlan"]


class Box(NamedTuple):
    """A rank's part of an array: `sizes` indices from `first` on, along each axis."""

    first: Shape
    sizes: Shape

    @property
    def slices(self) -> tuple[slice, ...]:
        """Selects the part from the whole array."""
        return tuple(slice(at, at + size) for at, size in zip(self.first, self.sizes, strict=True))


class _Communicator:
    """The library's calls to MPI. They are on a duplicate, and so never meet the program's."""

    _comm: Any = None

    def __init__(self, comm: Any) -> None:
        if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL:
            raise TypeError(f"comm is {comm!r}; it must be an intracommunicator of mpi4py")
        self._comm = comm.Dup()
        self._requests: dict[int, list[Any]] = {}

    def __del__(self) -> None:
        # Without this, a program could make only some thousands of plans.
        if self._comm is not None:
            self._comm.free()

    def rank(self) -> int:
        return int(self._comm.rank)

    def size(self) -> int:
        return int(self._comm.size)

    def is_cuda_aware(self) -> bool:
        name, version = MPI.get_vendor()
        if name != "Open MPI" and (name != "MPICH" or version < (4,)):
            return False  # an older MPICH may end the program when it is asked
        library = ctypes.CDLL(MPI.__file__)
        # Open MPI 4 answers yes even with this setting off, as conda-forge's is by default.
        setting = "opal_cuda_support"
        if hasattr(library, setting) and not ctypes.c_bool.in_dll(library, setting):
            return False
        query = getattr(library, "MPIX_Query_cuda_support", None)
        return query is not None and query() != 0

    def least(self, value: int) -> int:
        return int(self._comm.allreduce(value, MPI.MIN))

    def broadcast(self, words: str, root: int) -> str:
        return str(self._comm.bcast(words, root))

    def send(self, tag: int, address: int, count: int, peer: int) -> None:
        data = MPI.buffer.fromaddress(address, count)
        self._requests.setdefault(tag, []).append(self._comm.Isend(data, peer, tag))

    def receive(self, tag: int, address: int, count: int, peer: int) -> None:
        data = MPI.buffer.fromaddress(address, count)
        self._requests.setdefault(tag, []).append(self._comm.Irecv(data, peer, tag))

    def wait(self, tag: int) -> None:
        MPI.Request.Waitall(self._requests.pop(tag, []))

    @contextlib.contextmanager
    def shared_failure(self) -> Iterator[None]:
        """If the block fails on any rank, all raise the failure of the lowest."""
        failure = None
        try:
            yield
        except Exception as error:
            failure = error
        lowest = self.least(self.size() if failure is None else self.rank())
        if lowest < self.size():
            cause = self.broadcast(str(failure).removeprefix("stagefft: "), lowest)
            raise _core.Error(f"stagefft: rank {lowest}: {cause}") from failure


class DistributedPlan:
    """One transform over two or more axes, or of one long complex row, on all the ranks of `comm`.

    `shape` is the whole array's, and by default all its axes are transformed. A real `dtype` gives
    half a spectrum, and with a real `out_dtype` and inverse=True the input is one. `grid` says how
    many ranks share the first axis and the second. With transposed=True the spectrum stays where
    the last local transform has it, which saves an exchange. By default, MPI is asked whether it
    is `cuda_aware`.

    Making a plan and calling it are collective. If one rank fails, all raise the same Error.
    """

    in_box: Box
    out_box: Box

    def __init__(
        self,
        comm: Any,
        shape: Sequence[int],
        dtype: object,
        out_dtype: object = None,
        *,
        axes: Sequence[int] | None = None,
        inverse: bool = False,
        scale: float = 1.0,
        device: object = "cpu",
        grid: Sequence[int] = (),
        transposed: bool = False,
        cuda_aware: bool | None = None,
        threads: int = 0,
    ) -> None:
        self._ranks = _Communicator(comm)
        self._lock = threading.Lock()
        with self._ranks.shared_failure():
            self._device = parse_device(device)
            core = core_device(self._device)
            self._in_type = type_name(dtype)
            self._out_type = (
                computed_type(self._in_type, True) if out_dtype is None else type_name(out_dtype)
            )
            for type in {self._in_type, self._out_type} - set(FLOATS):
                raise TypeError(f"a distributed plan takes floats and complex floats, not {type}")
            if axes is not None and len(axes) == 0:
                raise ValueError("axes is empty; it needs at least one axis to transform")
            listed = range(len(shape)) if axes is None else axes
            problem = _core.Problem(tuple(shape), tuple(listed), bool(inverse), scale)
            options = _core.DistributedOptions(tuple(grid), bool(transposed), cuda_aware, threads)
        self._plan = _core.DistributedPlan(
            self._ranks, core, self._in_type, self._out_type, problem, options
        )
        self.in_box, self.out_box = (
            Box(tuple(first), tuple(sizes))
            for first, sizes in (self._plan.in_box, self._plan.out_box)
        )

    def __call__(self, x: Array, out: Array | None = None) -> Array:
        """Transform this rank's part, and return `out` or else a new array of x's kind.

        Both are contiguous, with the sizes of their boxes. The call is complete on return.
        """
        with self._lock:
            with self._ranks.shared_failure():
                framework, _held, source, layout = view_of("x", x)
                self._check("x", layout, self.in_box, self._in_type)
                if out is None:
                    result, target = framework.empty(
                        self.out_box.sizes, self._out_type, self._device
                    )
                else:
                    target, layout = writable_view(out)
                    self._check("out", layout, self.out_box, self._out_type)
                stream = framework.stream(self._device)
            self._plan.execute(source, target, stream)
        return framework.finish(result, self._device) if out is None else out

    def _check(self, name: str, layout: Layout, box: Box, type: str) -> None:
        strides = strides_as(name, layout, box.sizes, type, self._device)
        if strides != significant(box.sizes, dense(box.sizes)):
            raise ValueError(f"{name} has the strides {layout.strides}; it must be contiguous")

    @property
    def workspace_bytes(self) -> int:
        """The device's memory that this rank's plan holds."""
        return self._plan.workspace_bytes

    def describe(self) -> str:
        """This rank's transforms and exchanges, for people to read."""
        return self._plan.describe()
