"""fftconvolve against SciPy, and stft and istft against PyTorch."""

import numpy as np
import pytest
import scipy.signal
import torch

import stagefft

TYPES = ["float32", "float64", "complex64", "complex128"]


@pytest.mark.parametrize("seed", range(4))
def test_drawn_convolutions_match_scipy(kind, noise, seed):
    random = np.random.default_rng(seed)
    for _ in range(60 if kind.device == "cpu" else 2):
        rank = random.integers(0, 4)
        a, b = (noise(random.choice([1, 3, 3, 8, 21], rank), random.choice(TYPES)) for _ in "ab")
        arguments = {"mode": random.choice(["full", "same", "valid"])}
        if rank > 1 and random.random() < 0.5:
            arguments["axes"] = [int(each) for each in random.permutation(rank)[1:]]
        x = kind.make(a)
        try:
            wide = [each.astype(np.result_type(each, np.float64)) for each in (a, b)]
            expected = scipy.signal.fftconvolve(*wide, **arguments)
        except ValueError:
            with pytest.raises(ValueError, match="incompatible shapes|valid"):
                stagefft.fftconvolve(x, kind.make(b), **arguments)
            continue
        kind.check(
            stagefft.fftconvolve(x, kind.make(b), **arguments),
            np.asarray(expected, np.result_type(a, b)),
        )


def test_taps_may_be_longer_than_the_data():
    assert stagefft.fftconvolve(np.ones((4, 7, 1)), np.ones((3, 3, 3))).shape == (6, 9, 3)


def test_a_long_signal_takes_new_taps_each_time(any_kind, noise):
    values = noise((2, 100_001))
    x = any_kind.make(values)
    for taps in noise((2, 1, 33)):
        expected = scipy.signal.fftconvolve(values.astype(float), taps.astype(float), "same")
        any_kind.check(stagefft.fftconvolve(x, taps, "same"), expected.astype(np.float32), x)


def test_arrays_must_share_a_framework():
    strict = pytest.importorskip("array_api_strict")
    with pytest.raises(TypeError, match="one framework"):
        stagefft.fftconvolve(torch.ones(4), strict.ones(4))


def drawn_framing(random, noise, dtype):
    n = int(random.choice([8, 15, 64, 400]))
    width = int(random.choice([n, n, n - 3]))
    window = np.abs(noise((width,), np.finfo(dtype).dtype)) + 0.5
    framing = {
        "n_fft": n,
        "hop_length": int(random.choice([n // 4, n // 2 - 1])),
        "win_length": width,
    }
    framing |= {
        "center": width < n or bool(random.integers(2)),
        "normalized": bool(random.integers(2)),
    }
    return framing, None if random.random() < 0.25 else window


def reference(function, values, window, **arguments):
    """PyTorch's result, from double precision."""
    wide = torch.tensor(values.astype(np.result_type(values, np.float64)))
    taper = torch.ones(arguments["win_length"]) if window is None else torch.tensor(window)
    result = function(wide, window=taper.double(), **arguments).numpy()
    real = np.finfo(values.dtype).dtype
    return result.astype(np.result_type(real, np.complex64) if np.iscomplexobj(result) else real)


@pytest.mark.parametrize("seed", range(4))
def test_drawn_stfts_and_inverses_match_torch(any_kind, noise, seed):
    random = np.random.default_rng(seed)
    for _ in range(15 if any_kind.device == "cpu" else 1):
        dtype = random.choice(TYPES)
        framing, window = drawn_framing(random, noise, dtype)
        taper = None if window is None else any_kind.make(window)
        values = noise(
            [(), (3,)][random.integers(2)] + (int(random.integers(2, 9)) * framing["n_fft"] + 1,),
            dtype,
        )
        complex = np.iscomplexobj(values)
        forward = {"onesided": not complex and bool(random.integers(2))}
        forward["pad_mode"] = str(
            random.choice(["reflect", "reflect", "constant", "replicate", "circular"])
        )
        x = any_kind.make(values)
        spectra = reference(torch.stft, values, window, return_complex=True, **framing, **forward)
        any_kind.check(stagefft.stft(x, window=taper, **framing, **forward), spectra, x)

        back = {
            "return_complex": complex,
            "length": random.choice([None, values.shape[-1] - framing["n_fft"]]),
        }
        spectra = noise(spectra.shape, spectra.dtype)
        expected = reference(torch.istft, spectra, window, **framing, **back)
        any_kind.check(
            stagefft.istft(any_kind.make(spectra), window=taper, **framing, **back), expected, x
        )


def test_every_sample_comes_back(kind, noise):
    values, window = noise((2, 2, 5119)), kind.make(np.hanning(4097).astype(np.float32))[1:]
    spectra = stagefft.stft(kind.make(values), 4096, 1024, window=window)
    result = stagefft.istft(spectra, 4096, 1024, window=window, length=5119)
    np.testing.assert_allclose(kind.read(result), values, atol=1e-5)


@pytest.mark.parametrize("gain", [1, 1e-7])
def test_a_window_may_be_complex_or_small(noise, gain):
    x = noise((64,), "complex128")
    window = gain * (np.hanning(16) + 0.1) * np.exp(0.3j * np.arange(16))
    result = stagefft.istft(
        stagefft.stft(x, 16, window=window), 16, window=window, return_complex=True
    )
    np.testing.assert_allclose(result, x, atol=1e-12)


def test_lists_and_integers_take_a_tensors_precision():
    x = torch.tensor([1.0, 0.0], dtype=torch.float64)
    for taps in ([0.1, 0.2], np.array([2**24 + 1, 2**24])):
        np.testing.assert_allclose(stagefft.fftconvolve(x, taps)[:2], taps, rtol=1e-14)
    assert stagefft.fftconvolve(x.float(), [0.1, 0.2]).dtype == torch.float32
    with pytest.raises(RuntimeError, match="requires grad"):
        stagefft.fftconvolve(x, list(torch.ones(2, requires_grad=True)))


def test_a_sample_that_no_window_covers_is_zero(noise):
    x, window = noise((160,), "float64"), np.hanning(17)[:-1]
    result = stagefft.istft(
        stagefft.stft(x, 16, window=window, center=False),
        16,
        window=window,
        center=False,
        length=170,
    )
    np.testing.assert_allclose(result, [0, *x[1:], *[0] * 10], atol=1e-12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: stagefft.stft(np.ones(8), 16), "reflecting needs more than 8"),
        (lambda: stagefft.stft(np.ones(8), 16, center=False), "too short"),
        (lambda: stagefft.stft(np.ones(64), 16, 0), "must be positive"),
        (lambda: stagefft.stft(np.ones(64), 16, window=np.ones(8)), "as win_length says"),
        (lambda: stagefft.stft(np.ones(64, complex), 16, onesided=True), "is complex"),
        (lambda: stagefft.istft(np.ones((9, 4)), 16), "must be complex"),
        (lambda: stagefft.istft(np.ones((8, 4), complex), 16), "has 8 bins"),
        (lambda: stagefft.fftconvolve(np.ones(4), np.ones((4, 4))), "same dimensionality"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
