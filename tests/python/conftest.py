"""Most tests take `kind`, and so run on each framework and device that this machine has."""

import importlib.util
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
import torch


class Kind(NamedTuple):
    """Converts from and to NumPy."""

    name: str
    device: str
    make: Callable
    read: Callable

    def check(self, result, expected, like=None):
        """The result must have the expected type and shape, and be right to its precision."""
        if like is not None:
            assert type(result) is type(like)
            assert str(result.device) == str(like.device)
        values = self.read(result)
        assert (values.dtype, values.shape) == (expected.dtype, expected.shape)
        error = np.linalg.norm((values - expected).ravel())
        assert error <= 20 * np.finfo(values.dtype).eps * np.linalg.norm(expected.ravel())


def _torch(device):
    return Kind(
        f"torch_{device}",
        device,
        lambda x: torch.tensor(x, device=device),
        lambda x: x.numpy(force=True),
    )


def _kinds():
    kinds = [Kind("numpy", "cpu", np.array, np.asarray), _torch("cpu")]
    if torch.cuda.is_available():
        import cupy

        kinds += [_torch("cuda"), Kind("cupy_cuda", "cuda", cupy.asarray, cupy.asnumpy)]
    return kinds


def _other_kinds():
    """Those that are known only through DLPack."""
    kinds = []
    if importlib.util.find_spec("array_api_strict"):
        import array_api_strict

        kinds.append(Kind("strict", "cpu", array_api_strict.asarray, np.from_dlpack))
    if importlib.util.find_spec("jax") and torch.cuda.is_available():
        import jax

        jax.config.update("jax_enable_x64", True)
        kinds.append(Kind("jax_cuda", "cuda", jax.numpy.asarray, np.asarray))
    return kinds


def pytest_collection_modifyitems(items):
    """JAX comes last. A thread of its own polls its streams, which invalidates any capture."""
    items.sort(key=lambda item: "jax_cuda" in item.name)


@pytest.fixture(params=_kinds(), ids=lambda kind: kind.name)
def kind(request):
    return request.param


@pytest.fixture(params=_kinds() + _other_kinds(), ids=lambda kind: kind.name)
def any_kind(request):
    return request.param


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def device(request):
    return request.param


@pytest.fixture
def noise():
    random = np.random.default_rng(7)

    def make(shape, dtype="float32"):
        parts = random.standard_normal((2, *shape))
        return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(
            np.dtype(dtype)
        )

    return make
