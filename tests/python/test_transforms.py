"""The functions of scipy.fft, against SciPy in double precision."""

import concurrent.futures
import subprocess
import sys

import numpy as np
import pytest
import scipy.fft
import torch

import stagefft
from stagefft import _cache

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
COSINE = ["dct", "idct", "dst", "idst"]
NAMES = [name + end for name in FOURIER for end in ("", "2", "n")]
NAMES += [name + end for name in COSINE for end in ("", "n")]


def drawn_arguments(random, name, shape):
    def length(axis):
        return int(random.choice([max(shape[axis], 2), 2, 3, 8, 15, 67]))

    arguments = {"norm": random.choice([None, "backward", "ortho", "forward"])}
    axes = [int(each) for each in random.permutation(len(shape))]
    if name[-1] in "2n":
        axes = axes[: 2 if name[-1] == "2" else random.integers(1, 4)]
        arguments |= {"axes": axes, "s": [length(axis) for axis in axes]}
    else:
        arguments |= {"axis": axes[0] - len(shape), "n": length(axes[0])}
    if min(shape) > 1 and random.random() < 0.4:
        arguments.pop("s" if "s" in arguments else "n")
    if name.removesuffix("n") in COSINE:
        arguments |= {
            "type": int(random.integers(1, 5)),
            "orthogonalize": random.choice([None, True, False]),
        }
    return arguments


@pytest.mark.parametrize("name", NAMES)
def test_drawn_calls_match_scipy(kind, noise, name):
    random = np.random.default_rng(NAMES.index(name))
    for _ in range(25 if kind.device == "cpu" else 2):
        real = name.startswith(("rfft", "ihfft"))
        dtype = random.choice(
            ["float32", "float64"] + ([] if real else ["complex64", "complex128"])
        )
        values = noise(random.choice([1, 2, 5, 12, 16], 3), dtype)
        order = tuple(int(each) for each in random.permutation(3))
        x = kind.make(values)
        x, values = (
            (x.permute if torch.is_tensor(x) else x.transpose)(order),
            values.transpose(order),
        )
        if random.random() < 0.3:
            x, values = x[:, ::2], values[:, ::2]
        arguments = drawn_arguments(random, name, values.shape)

        theirs = getattr(scipy.fft, name)
        wide = values.astype(np.result_type(values, np.float64))
        if name.removesuffix("n") in COSINE and np.iscomplexobj(
            wide
        ):  # SciPy drops `orthogonalize`
            expected = theirs(wide.real, **arguments) + 1j * theirs(wide.imag, **arguments)
        else:
            expected = theirs(wide, **arguments)
        result = getattr(stagefft, name)(x, **arguments)
        kind.check(result, expected.astype(theirs(values, **arguments).dtype), x)
        np.testing.assert_array_equal(kind.read(x), values)


def test_any_producer_gets_its_own_kind_back(any_kind, noise):
    values = noise((3, 20))
    x = any_kind.make(values)
    any_kind.check(stagefft.rfft(x, 32), scipy.fft.rfft(values, 32), x)
    any_kind.check(stagefft.dctn(x, norm="ortho"), scipy.fft.dctn(values, norm="ortho"), x)


def test_a_bare_dlpack_producer_is_read():
    class Bare:
        def __dlpack__(self, **options):
            return torch.tensor([1, 2, 3, 4], dtype=torch.bfloat16).__dlpack__(**options)

        def __dlpack_device__(self):
            return 1, 0

    np.testing.assert_array_equal(
        stagefft.rfftn(Bare()), np.complex64([10, -2 + 2j, -2]), strict=True
    )


@pytest.mark.parametrize(
    "x",
    [
        [1, 2, 3, 4],
        (True, False, True),
        np.arange(6, dtype=np.int16),
        np.arange(6, dtype=np.uint64),
        np.arange(6, dtype=np.float16),
        np.arange(6, dtype=">f4"),
        np.arange(6, dtype=">c16"),
        np.arange(12.0)[::-2],
        np.broadcast_to(2.0, (3, 4)),
        np.frombuffer(b"x" + np.arange(4.0).tobytes(), offset=1),
        np.array([(1 + 2j, 9), (3 + 5j, 9), (7, 9)], dtype=[("a", "c16"), ("b", "f8")])["a"],
        np.lib.stride_tricks.as_strided(np.arange(77.0), (1, 77), (1, 8)),
        np.asfortranarray(np.arange(12.0).reshape(3, 4)),
        np.ma.masked_array([1.0, 2.0, 3.0]),
        np.zeros((0, 4)),
    ],
)
def test_awkward_arrays_are_converted_as_scipy_does(x):
    result, expected = stagefft.fft(x), scipy.fft.fft(x)
    assert result.dtype == expected.dtype
    np.testing.assert_allclose(result, expected, rtol=1e-6, atol=1e-6)


def test_an_empty_axis_may_be_padded(any_kind):
    x = any_kind.make(np.zeros((2, 0), np.float32))
    any_kind.check(stagefft.rfft(x, 4), np.zeros((2, 3), np.complex64), x)
    any_kind.check(stagefft.dctn(x, s=(3, 4)), np.zeros((3, 4), np.float32), x)


def test_lazily_conjugated_and_negated_tensors_are_resolved(device):
    x = torch.tensor([1 + 2j], device=device)
    assert stagefft.fft(x.conj()).item() == 1 - 2j
    assert stagefft.fft(x.conj().imag).item() == -2


@pytest.mark.parametrize(
    "dtype", [torch.float16, torch.bfloat16, torch.int8, torch.int64, torch.bool]
)
def test_narrow_tensors_give_single_precision(device, dtype):
    x = torch.tensor([1, 0, 1, 1, 0, 1], device=device).to(dtype)
    torch.testing.assert_close(stagefft.rfft(x), torch.fft.rfft(x.float()))


def test_orthonormal_scales():
    np.testing.assert_allclose(
        stagefft.dst([1, 0, 0, 0], norm="ortho"), [0.270598, 0.5, 0.653281, 0.5], atol=1e-6
    )
    np.testing.assert_allclose(
        stagefft.dct(np.ones(5), 1, norm="ortho"), [2.207107, 0, 0.292893, 0, 0.207107], atol=1e-6
    )


def test_cosines_take_any_number_of_axes(noise):
    x = noise((2, 3) * 5, "float64")
    np.testing.assert_allclose(
        stagefft.dctn(x, 1, norm="ortho"), scipy.fft.dctn(x, 1, norm="ortho"), atol=1e-12
    )


@pytest.mark.parametrize(
    ("name", "x", "arguments"),
    [
        ("fft", np.ones(4), {"n": 0}),
        ("fft", np.ones(4), {"n": 4.0}),
        ("fft", np.ones(4), {"axis": 1}),
        ("fft", np.ones(4), {"norm": "unit"}),
        ("fft", np.ones(4), {"workers": 0}),
        ("fft", np.ones(4), {"plan": 1}),
        ("fft", np.ones(0), {}),
        ("fft", 1.0, {}),
        ("rfft", np.ones(4, complex), {}),
        ("irfft", np.ones(1), {}),
        ("fft2", np.ones(4), {}),
        ("fftn", np.ones((4, 4)), {"axes": (0, -2)}),
        ("fftn", np.ones((4, 4)), {"s": (4, 4, 4)}),
        ("fftn", np.ones((4, 4)), {"s": (4, 4), "axes": (0,)}),
        ("fftn", np.ones((4, 4)), {"s": (4, 4.5)}),
        ("rfftn", np.ones((4, 4)), {"axes": ()}),
        ("dct", np.ones(4), {"type": 5}),
        ("dct", np.ones(1), {"type": 1}),
    ],
)
def test_errors_are_those_of_scipy(name, x, arguments):
    stagefft.fft(np.ones(4), 4)  # a plan in the cache must not let n=4.0 pass
    with pytest.raises(Exception) as theirs:  # noqa: PT011
        getattr(scipy.fft, name)(x, **arguments)
    with pytest.raises(theirs.type):
        getattr(stagefft, name)(x, **arguments)


def test_no_axes_means_no_transform():
    x = np.ones((2, 3))
    assert stagefft.fftn(x, axes=()) is x
    assert stagefft.dctn(x, axes=()) is x


def test_long_double_is_refused():
    with pytest.raises(TypeError, match="convert it to double precision"):
        stagefft.fft(np.ones(4, np.longdouble))


def test_next_fast_len():
    assert [stagefft.next_fast_len(each) for each in (0, 1, 1024)] == [0, 1, 1024]
    assert 1009 < stagefft.next_fast_len(1009) <= 1024


def test_the_cache_is_bounded_and_serves_many_threads():
    def check(n):
        np.testing.assert_allclose(stagefft.fft(np.ones(n))[0], n)

    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        list(threads.map(check, [1 + each % 300 for each in range(900)]))
    assert _cache.cached.cache_info().currsize == _cache.MOST_PLANS
    stagefft.clear_cache()
    assert _cache.cached.cache_info().currsize == 0


def run_python(program):
    return subprocess.run(
        [sys.executable, "-c", program], check=True, capture_output=True, text=True
    ).stdout


def test_cached_plans_hold_no_workspace():
    grown = run_python("""
import numpy as np, stagefft
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * 4096
x, taps = np.ones((64, 1 << 14)), np.ones((64, 1 << 14))
stagefft.fftconvolve(x, taps, axes=1)
before = resident()
for rows in range(44, 64):
    stagefft.fftconvolve(x[:rows], taps[:rows], axes=1)
print(resident() - before)
""")
    assert int(grown) < 100 << 20  # the spectra of the taps alone would take 270 MiB


def test_importing_imports_no_framework():
    program = "import sys, stagefft; stagefft.fft([1]); print(*sys.modules)"
    assert not {"torch", "cupy", "scipy", "jax", "cuda"} & set(run_python(program).split())


def test_the_gil_is_released():
    x = np.ones((64, 1 << 16), np.complex64)
    plan = stagefft.Plan(x.shape, x.dtype, threads=1)
    out = np.zeros_like(x)
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        # With the GIL held throughout, the first row would never be seen done before the last.
        for _ in range(50):
            out[:, 0] = 0
            running = thread.submit(plan, x, out)
            while not running.done():
                if len(set(out[[0, -1], 0].real.tolist())) == 2:
                    return
    pytest.fail("no other thread ran during a transform")
