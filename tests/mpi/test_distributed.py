"""Every rank runs these."""

import ctypes
import re
from pathlib import Path

import numpy as np
import pytest
from mpi4py import MPI

import stagefft
from stagefft.mpi import DistributedPlan, _Communicator

WORLD = MPI.COMM_WORLD
IS_LAST = WORLD.rank == WORLD.size - 1


def noise(shape, dtype):
    parts = np.random.default_rng(1).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


@pytest.mark.parametrize("shape", [(1000,), (2, 50), (31, 20), (40, 50, 61)])
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_matches_numpy(shape, dtype):
    x = noise(shape, dtype)
    plan = DistributedPlan(WORLD, shape, dtype)
    y = plan(x[plan.in_box.slices].copy())
    assert y.dtype == dtype
    tolerance = 50 * np.finfo(dtype).eps * np.sqrt(x.size)
    np.testing.assert_allclose(y, np.fft.fftn(x)[plan.out_box.slices], rtol=0, atol=tolerance)


@pytest.mark.parametrize("grid", [(), (1, WORLD.size)])
def test_takes_a_transposed_half_spectrum_back(grid):
    x = noise((12, 9, 15), "float64")
    options = {"grid": grid, "transposed": True}
    there = DistributedPlan(WORLD, x.shape, x.dtype, **options)
    back = DistributedPlan(
        WORLD, x.shape, "complex128", "float64", inverse=True, scale=1 / x.size, **options
    )
    own = x[there.in_box.slices].copy()
    spectrum = there(own)
    np.testing.assert_allclose(spectrum, np.fft.rfftn(x)[there.out_box.slices], atol=1e-12)
    out = np.empty_like(own)
    assert back(spectrum, out) is out
    np.testing.assert_allclose(out, own, atol=1e-14)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"shape": (8, 9)}, "the arguments differ"),
        ({"dtype": "int16"}, "not int16"),
        ({"device": "disk"}, "device is 'disk'"),
        ({"scale": "big"}, "incompatible"),
    ],
)
def test_one_ranks_bad_argument_fails_on_all(wrong, cause):
    arguments = {"shape": (8, 8), "dtype": "complex64"} | (wrong if IS_LAST else {})
    with pytest.raises(stagefft.Error, match=f"rank {WORLD.size - 1}: .*{cause}"):
        DistributedPlan(WORLD, **arguments)


def test_one_ranks_bad_array_fails_on_all():
    plan = DistributedPlan(WORLD, (12, 8), "complex64")
    x = np.ones(plan.in_box.sizes, "complex64")
    for wrong, cause in [(x[1:], "shape"), (x.real, "holds float32"), (x[::-1], "contiguous")]:
        with pytest.raises(stagefft.Error, match=f"rank {WORLD.size - 1}: .*{cause}"):
            plan(wrong if IS_LAST else x)
    assert WORLD.allreduce(plan(x).sum()) == pytest.approx(96)


@pytest.mark.skipif(MPI.get_vendor()[0] != "Open MPI", reason="the setting is Open MPI's")
@pytest.mark.parametrize("is_on", [False, True])
def test_heeds_open_mpis_setting_for_cuda(monkeypatch, is_on):
    library = ctypes.CDLL(MPI.__file__)
    library.MPIX_Query_cuda_support = lambda: 1
    monkeypatch.setattr(ctypes, "CDLL", lambda _: library)
    monkeypatch.setattr(ctypes.c_bool.in_dll(library, "opal_cuda_support"), "value", is_on)
    assert _Communicator(WORLD).is_cuda_aware() == is_on


def test_takes_gpu_arrays():
    cupy = pytest.importorskip("cupy")
    if not cupy.is_available():
        pytest.skip("there is no GPU")
    x = noise((40, 50, 61), "complex128")
    plan = DistributedPlan(WORLD, x.shape, x.dtype, device="cuda")
    y = plan(cupy.asarray(x[plan.in_box.slices].copy()))
    np.testing.assert_allclose(y.get(), np.fft.fftn(x)[plan.out_box.slices], rtol=0, atol=1e-11)


def test_the_manual_runs():
    page = (Path(__file__).parents[2] / "docs" / "distributed.md").read_text()
    (sample,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(sample, {})
