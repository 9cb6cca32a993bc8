"""Plan and Pipeline."""

import gc

import numpy as np
import pytest
import scipy.fft
import torch

import stagefft as sf


def test_plans_of_each_kind(any_kind, noise):
    values = noise((6, 10), "float64")
    x, options = any_kind.make(values), {"axes": (0, 1), "device": any_kind.device}
    spectrum = sf.Plan((6, 10), "float64", **options)(x)
    any_kind.check(spectrum, np.fft.rfft2(values), x)
    back = sf.Plan((6, 10), np.complex128, torch.float64, inverse=True, scale=1 / 60, **options)
    assert (back.in_shape, back.out_shape) == ((6, 6), (6, 10))
    any_kind.check(back(spectrum), values, x)


def test_out_may_be_the_input_or_have_other_strides(kind, noise):
    values = noise((4, 8), "complex64")
    plan = sf.Plan((4, 8), "complex64", device=kind.device)
    x, out = kind.make(values), kind.make(np.zeros((8, 4), np.complex64)).T
    assert plan(x, out) is out
    kind.check(out, scipy.fft.fft(values))
    kind.check(plan(out, out), scipy.fft.fft(scipy.fft.fft(values)))


def circular(x, spectrum):
    return np.fft.ifft(np.fft.fft(x) * spectrum)


# Each has its operations for an array w of 8, and its result for an input x of (3, 8).
JOBS = {
    "elementwise": (
        lambda w: [
            sf.Multiply(w, True),
            sf.Add(w),
            sf.Fft(),
            sf.Conjugate(),
            sf.Multiply(w),
            sf.RealPart(),
        ],
        lambda x, w: (np.fft.fft(x * w.conj() + w).conj() * w).real,
    ),
    "shifts": (
        lambda w: [
            sf.Shift(),
            sf.Fft(),
            sf.Shift(),
            sf.Crop([3], [2]),
            sf.Magnitude(),
            sf.Log(2.5, 3),
        ],
        lambda x, w: (
            3
            * np.log(
                np.maximum(abs(np.fft.fftshift(np.fft.fft(np.fft.ifftshift(x, 1)), 1))[:, 2:5], 2.5)
            )
        ),
    ),
    "sum": (
        lambda w: [sf.Fft(), sf.Power(), sf.Sum(0)],
        lambda x, w: (abs(np.fft.fft(x)) ** 2).sum(0, keepdims=True),
    ),
    "convolve": (lambda w: [sf.Convolve(w)], lambda x, w: circular(x, np.fft.fft(w))),
    "correlate": (lambda w: [sf.Correlate(w)], lambda x, w: circular(x, np.fft.fft(w).conj())),
    "filter": (lambda w: [sf.Filter(w)], circular),
    "overlap": (
        lambda w: [sf.Fft(), sf.OverlapAdd(0, 4, 15, -1)],
        lambda x, w: sum(np.pad(np.fft.fft(x[f]), (4 * f, 8 - 4 * f)) for f in range(3))[None, 1:],
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_operations_on_complex_data(kind, noise, name):
    operations, expected = JOBS[name]
    x, w = noise((3, 8), "complex128"), noise((8,), "complex128")
    pipeline = sf.Pipeline((3, 8), operations(kind.make(w)), "complex128", device=kind.device)
    gc.collect()  # the pipeline alone now holds its arrays
    kind.check(pipeline(kind.make(x)), expected(x, w))


def test_operations_on_real_data(kind, noise):
    x, window = noise((12,), "float64"), noise((6,), "float64")
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(x, 3, "reflect"), 6)[::4] * window
    padded = np.pad(frames, ((0, 0), (1, 1)))
    for transform, expected in [
        (sf.Dct(3), scipy.fft.dct(padded, 3)),
        (sf.Dst(4), scipy.fft.dst(padded, 4)),
        (sf.Fft(full_spectrum=True), np.fft.fft(padded)),
    ]:
        steps = [
            sf.Frames(0, 4, 12, -3, reflect=True),
            sf.Multiply(window),
            sf.Pad([6], [1]),
            transform,
        ]
        kind.check(
            sf.Pipeline((4, 8), steps, "float64", device=kind.device)(kind.make(x)), expected
        )


def test_narrow_complex_types_are_pairs(kind):
    x = kind.make(np.int8([[1, 2], [3, 4]]))
    result = sf.Pipeline([2], [sf.Fft()], "complex_int8", "complex_int16", device=kind.device)(x)
    np.testing.assert_array_equal(kind.read(result), np.int16([[4, 6], [-2, -2]]), strict=True)


def test_arrays_are_read_anew_or_replaced_and_taps_once(kind):
    x, gains, taps = (kind.make(np.float32(each)) for each in ([1, 2, 3, 4], [1, 1, 1, 1], [0, 1]))
    pipeline = sf.Pipeline(
        [4], [sf.Multiply(gains), sf.Convolve(taps)], "float32", device=kind.device
    )
    gains *= 2
    taps *= 5
    kind.check(pipeline(x), np.float32([8, 2, 4, 6]))
    kind.check(
        pipeline(kind.make(np.float32([1, 0, 2, 0, 3, 0, 4]))[::2]), np.float32([8, 2, 4, 6])
    )
    kind.check(pipeline(x, arrays={0: x, 1: taps}), np.float32([80, 5, 20, 45]))


def test_nothing_that_the_caller_changes_later_matters(device):
    shape, lengths = [2, 1024], [4]
    module = torch.nn.Linear(1024, 1, device=device).requires_grad_(False)
    module.weight.fill_(1)
    pipeline = sf.Pipeline(
        shape, [sf.Multiply(module.weight), sf.Fft(), sf.Crop(lengths)], "float32", device=device
    )
    shape[0], lengths[0] = 4, 8
    module.double()
    _reusing = [torch.full((1024,), 9.0, device=device) for _ in range(8)]
    out = torch.zeros(4, 8, dtype=torch.complex64, device=device)
    pipeline(torch.ones(1024, 2, device=device).T, out[:2, :4])
    assert out.real.tolist() == [[1024] + [0] * 7] * 2 + [[0] * 8] * 2


def test_an_array_of_the_host_serves_any_device(device):
    for gains in (torch.tensor([2, 0, 3, 0], dtype=torch.bfloat16)[::2], np.float32([3, 2])[::-1]):
        pipeline = sf.Pipeline([2], [sf.Multiply(gains), sf.Fft()], "float32", device=device)
        assert pipeline(torch.ones(2, device=device)).tolist() == [5, -1]


def test_describe_and_tuning(tmp_path, device):
    tuning = sf.Tuning()
    plan = sf.Plan((64, 8), "complex64", device=device, effort="measure", tuning=tuning)
    assert plan.describe().startswith("64 forward fp32 transforms of 8 points")
    tuning.save(tmp_path / "plans.tuning")
    assert len(sf.Tuning(tmp_path / "plans.tuning")) == (device == "cuda")


def call_with(x=None, **arguments):
    pipeline = sf.Pipeline((2, 4), [sf.Multiply(np.ones(4)), sf.Fft()], "complex128")
    return pipeline(np.ones((2, 4), complex) if x is None else x, **arguments)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: call_with(np.ones((4, 2), complex)), ValueError, r"x has the shape \(4, 2\)"),
        (lambda: call_with(np.ones((2, 4))), TypeError, "x holds float64"),
        (lambda: call_with(out=np.ones((2, 3), complex)), ValueError, "out has the shape"),
        (lambda: call_with(out=np.broadcast_to(1j, (2, 4))), ValueError, "read-only"),
        (lambda: call_with(out=np.ones((2, 4), ">c16")), ValueError, "byte-swapped"),
        (
            lambda: call_with(out=torch.ones(2, 4, dtype=torch.complex128).conj()),
            ValueError,
            "conjugated",
        ),
        (lambda: call_with(out=[[0j] * 4] * 2), TypeError, "out is a list"),
        (lambda: call_with(arrays={1: np.ones(4)}), ValueError, "has no array"),
        (lambda: call_with(arrays={0: np.ones(8)[::2]}), ValueError, "strides"),
        (lambda: call_with(arrays={0: np.ones((4, 1))}), ValueError, r"the shape \(4, 1\)"),
        (
            lambda: sf.Pipeline([8], [sf.Fft(), sf.Log()], "complex64"),
            sf.Error,
            "gets complex values",
        ),
        (lambda: call_with(parameters=b"1"), sf.Error, "parameter_bytes is 0"),
        (lambda: sf.Plan([4], "int64"), TypeError, "no type int64"),
        (lambda: sf.Plan([4], "float32", device="tpu"), ValueError, "device is 'tpu'"),
        (lambda: sf.Plan([4], "float32", device="cuda:99"), sf.Error, "no GPU to use"),
        (lambda: sf.Plan([4], "float32", axes=()), ValueError, "axes is empty"),
        (lambda: sf.Plan([4], "float32", in_strides=(1, 1)), ValueError, "one stride for each"),
        (lambda: sf.Pipeline([4], [sf.Pad(2), sf.Fft()], "float32"), TypeError, "2 as its lengths"),
        (
            lambda: sf.Pipeline([4], [sf.Fft(), sf.Pad([2])], "float32"),
            sf.Error,
            "cannot come after",
        ),
        (lambda: sf.Pipeline([4], [sf.Fft], "float32"), TypeError, "no operation"),
    ],
)
def test_bad_arguments_are_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_streaming_takes_files_that_are_mapped_to_memory(device, noise, tmp_path):
    values, window = noise((300, 64)), noise((64,))
    np.save(tmp_path / "in.npy", values)
    x = np.load(tmp_path / "in.npy", mmap_mode="r")
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", "float32", (300, 33))
    steps, options = [sf.Multiply(window), sf.Fft(), sf.Power()], {"chunk_bytes": 5000}
    plan = sf.StreamingPipeline(x.shape, steps, x.dtype, device=device, **options)
    assert ("chunks" in plan.describe()) == (device == "cuda")
    assert plan(x, out) is out
    powers = abs(np.fft.rfft(values * window)) ** 2
    np.testing.assert_allclose(out, powers, atol=1e-3)
    total = sf.StreamingPipeline(x.shape, [*steps, sf.Sum(0)], x.dtype, device=device, **options)
    np.testing.assert_allclose(total(x).ravel(), powers.sum(0), rtol=1e-5)
    with pytest.raises(ValueError, match="byte-swapped"):
        plan(x.view(">f4"))
    too_large_to_copy = np.lib.stride_tricks.as_strided(np.zeros(1, ">f4"), (2**50, 33), (0, 0))
    with pytest.raises(ValueError, match="out is misaligned, byte-swapped"):
        plan(x, too_large_to_copy)
    with pytest.raises(sf.Error, match="chunk_bytes is 0"):
        sf.StreamingPipeline(x.shape, steps, x.dtype, device=device, chunk_bytes=0)
