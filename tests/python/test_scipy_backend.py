"""stagefft as the back end of scipy.fft."""

import os
import pathlib
import re
import subprocess
import sys

import numpy as np
import scipy.fft
import scipy.signal
import torch

import stagefft
from stagefft import _cache


def test_scipy_signal_is_served(noise):
    x = noise((1000,), "float64")
    expected = scipy.signal.fftconvolve(x, x), scipy.signal.welch(x)[1]
    stagefft.clear_cache()
    with scipy.fft.set_backend(stagefft, only=True):
        results = scipy.signal.fftconvolve(x, x), scipy.signal.welch(x)[1]
    assert _cache.cached.cache_info().currsize >= 3
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, wanted, atol=1e-11)


def test_long_double_and_tensors_are_left_to_scipy():
    with scipy.fft.set_backend(stagefft):
        assert scipy.fft.fft([np.longdouble(1)]).dtype == np.clongdouble
        assert scipy.fft.fft(torch.arange(4)).dtype == np.complex128


def test_scipys_own_tests_pass(tmp_path):
    paths = [str(pathlib.Path(__file__).parent), *sys.path]
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "counting_backend",
            "--pyargs",
            "scipy.fft.tests",
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
    )
    print(run.stdout[-3000:])
    assert run.returncode == 0
    assert int(re.search(r"'served': (\d+)", run.stdout)[1]) > 10_000
