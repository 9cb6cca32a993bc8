"""PyTorch's gradients, and tracing by torch.compile."""

import subprocess
import sys

import numpy as np
import pytest
import torch

import stagefft
from stagefft import _torch
from stagefft._primitives import TO_HALF, Analysis, Convolution, Cosine, Fourier, Synthesis

REAL, COMPLEX = torch.float64, torch.complex128

# Each has the shapes and types of its arrays.
CALLS = {
    "fft": (lambda x: stagefft.fft(x, 7, 0, "ortho"), [((5, 2), COMPLEX)]),
    "ifft2_of_reals": (lambda x: stagefft.ifft2(x, (2, 4)), [((3, 3), REAL)]),
    "rfft_even": (stagefft.rfft, [((2, 6), REAL)]),
    "rfftn_odd": (lambda x: stagefft.rfftn(x, (3, 5), (1, 0)), [((4, 4), REAL)]),
    "irfftn_even": (stagefft.irfftn, [((3, 4), COMPLEX)]),
    "irfft_odd": (lambda x: stagefft.irfft(x, 5, norm="forward"), [((4,), COMPLEX)]),
    "hfft": (lambda x: stagefft.hfft(x, 8), [((2, 3), COMPLEX)]),
    "hfft_of_reals": (stagefft.hfft, [((3,), REAL)]),
    "ihfft2": (stagefft.ihfft2, [((3, 4), REAL)]),
    "dctn_complex": (lambda x: stagefft.idctn(x, s=(3, 5), norm="ortho"), [((4, 3), COMPLEX)]),
    "convolve_full": (stagefft.fftconvolve, [((3, 5), REAL), ((2, 3), COMPLEX)]),
    "convolve_same": (
        lambda a, b: stagefft.fftconvolve(a, b, "same"),
        [((2,), REAL), ((9,), REAL)],
    ),
    "convolve_channels": (
        lambda a, b: stagefft.fftconvolve(a, b, "valid", -1),
        [((2, 1, 7), COMPLEX), ((1, 3, 3), COMPLEX)],
    ),
    "stft": (lambda x, w: stagefft.stft(x, 6, 2, window=w), [((2, 11), REAL), ((6,), REAL)]),
    "stft_bare": (lambda x: stagefft.stft(x, 5, 3, center=False, normalized=True), [((13,), REAL)]),
    "stft_complex": (
        lambda x, w: stagefft.stft(x, 6, 2, 4, w, pad_mode="constant"),
        [((9,), COMPLEX), ((4,), COMPLEX)],
    ),
    "istft": (
        lambda x, w: stagefft.istft(x, 6, 2, window=w, length=7),
        [((2, 4, 4), COMPLEX), ((6,), REAL)],
    ),
    "istft_from_both_sides": (lambda x: stagefft.istft(x, 5, 2), [((5, 4), COMPLEX)]),
    "istft_complex": (
        lambda x, w: stagefft.istft(x, 4, 1, window=w, return_complex=True),
        [((4, 5), COMPLEX), ((4,), COMPLEX)],
    ),
}
for name in ("dct", "dst"):
    for type in (1, 2, 3, 4):
        CALLS[f"{name}{type}"] = (
            lambda x, name=name, type=type: getattr(stagefft, name)(x, type, 5),
            [((2, 4), REAL)],
        )


def arrays_for(descriptions, device="cpu"):
    random = torch.Generator().manual_seed(3)
    return [
        (torch.rand(shape, dtype=dtype, generator=random) + 0.5).to(device).requires_grad_()
        for shape, dtype in descriptions
    ]


@pytest.mark.parametrize("name", CALLS)
def test_gradcheck(device, name):
    call, descriptions = CALLS[name]
    arrays = arrays_for(descriptions, device)
    assert torch.autograd.gradcheck(call, arrays)
    if device == "cpu":
        assert torch.autograd.gradgradcheck(call, arrays, fast_mode=True)


@pytest.mark.parametrize(("n", "expected"), [(4, [3, 0, 1, 0]), (5, [3, 0.5, 0.5, 0.5, 0.5])])
def test_the_adjoint_of_rfft(n, expected):
    x = torch.ones(n, dtype=torch.bfloat16, requires_grad=True)
    stagefft.rfft(x).real.sum().backward()
    torch.testing.assert_close(x.grad, torch.tensor(expected, dtype=torch.bfloat16))


@pytest.mark.parametrize(
    ("primitive", "descriptions"),
    [
        (Fourier(TO_HALF, 0, 1, (1, 0), (4, 6)), [((5, 4), REAL)]),
        (Cosine(0, 2, 1, 1, (0,), (4,)), [((4, 2), REAL)]),
        (Convolution((1,), (1,), (5,)), [((2, 5), REAL), ((1, 3), REAL)]),
        (Analysis(6, 2, -3, 6, 1, 1, 0), [((2, 11), REAL), ((6,), REAL)]),
        (Synthesis(6, 2, -3, 7, 1, 2), [((4, 4), COMPLEX), ((6,), REAL), ((7,), REAL)]),
    ],
)
def test_opcheck(device, primitive, descriptions):
    torch.library.opcheck(
        _torch._operator, (arrays_for(descriptions, device), *_torch._flattened(primitive), 0)
    )


def check_compiled(compiled, call, arrays):
    results = [each(*arrays) for each in (compiled, call)]
    torch.testing.assert_close(*results, check_stride=True)
    torch.testing.assert_close(*(torch.autograd.grad(each.abs().sum(), arrays) for each in results))


@pytest.mark.parametrize("name", [name for name in CALLS if name[-1] not in "234" or "fft" in name])
def test_a_whole_graph_is_traced(name):
    torch.compiler.reset()
    call, descriptions = CALLS[name]
    check_compiled(
        torch.compile(call, fullgraph=True, backend="aot_eager"), call, arrays_for(descriptions)
    )


def model(x, taps):
    spectra = stagefft.stft(stagefft.fftconvolve(x, taps, "same", -1), 8)
    return stagefft.rfftn(stagefft.istft(spectra * 2, 8).T, axes=(1, 0))


def test_sizes_may_be_symbolic():
    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    check_compiled(compiled, model, arrays_for([((3, 40), REAL), ((1, 5), REAL)]))
    with torch.compiler.set_stance("fail_on_recompile"):
        check_compiled(compiled, model, arrays_for([((4, 44), REAL), ((1, 7), REAL)]))


@pytest.mark.filterwarnings("ignore:Torchinductor does not support code generation for complex")
def test_inductor(device):
    torch.compiler.reset()
    arrays = arrays_for([((3, 40), REAL), ((1, 5), REAL)], device)
    check_compiled(torch.compile(model, fullgraph=True), model, arrays)


def test_helpers_are_traced_and_plans_break_the_graph():
    def call(x):
        padded = stagefft.rfft(x, stagefft.next_fast_len(x.shape[-1]), workers=1)
        return stagefft.stft(stagefft.fftconvolve(padded.real, [1, 2]), 8, window=window)

    torch.compiler.reset()
    window, plan = np.hanning(8), stagefft.Plan([4], "float32")
    compiled = torch.compile(call, fullgraph=True, backend="aot_eager")
    for length in (37, 41):
        check_compiled(compiled, call, arrays_for([((length,), REAL)]))
    assert torch.compile(lambda x: plan(2 * x), backend="eager")(torch.ones(4)).tolist() == [
        8,
        0,
        0,
    ]


def test_the_first_call_may_be_a_compiled_one():
    program = """
import torch, stagefft
compiled = torch.compile(lambda x: stagefft.rfft(x), fullgraph=True, backend="eager")
assert compiled(torch.ones(4)).tolist() == [4, 0, 0]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_no_gradient_is_dropped_silently():
    x = torch.ones(4, requires_grad=True)
    with pytest.raises(TypeError, match="only the functions have"):
        stagefft.Plan([4], "float32")(x)
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(stagefft.rfft, (x.detach(),), (x.detach(),))
