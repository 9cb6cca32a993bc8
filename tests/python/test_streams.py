"""Streams, graphs, allocators and the count of kernels. These need a GPU."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

import stagefft

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def job(x, taps):
    """It has a workspace, placeholders and a constant."""
    return stagefft.dct(stagefft.fftconvolve(x, taps, "same", -1), norm="ortho")


def expected_of(x, taps):
    return job(x.cpu(), taps.cpu()).cuda()


@pytest.fixture
def arrays():
    return torch.rand(8, 256, device="cuda"), torch.rand(1, 9, device="cuda")


def test_work_follows_a_late_producer_on_a_side_stream(arrays):
    import cupy

    x, taps = arrays
    for convert in (lambda each: each, cupy.asarray):
        late = torch.zeros_like(x)
        given = convert(late), convert(taps)
        job(*given)
        torch.cuda.synchronize()
        side = torch.cuda.Stream()
        with torch.cuda.stream(side), cupy.cuda.ExternalStream(side.cuda_stream):
            job(*given)  # the allocators now have memory for this stream
            torch.cuda._sleep(10**9)
            late.copy_(x)
            result = job(*given)
        assert not side.query()
        side.synchronize()
        torch.testing.assert_close(torch.as_tensor(result), expected_of(x, taps), atol=1e-4, rtol=0)


def test_a_torch_graph_has_gradients_and_outlives_its_plans(arrays):
    x, taps = arrays[0], arrays[1].requires_grad_()

    def step(x, taps):
        result = stagefft.istft(stagefft.stft(job(x, taps), 32), 32)
        return result, torch.autograd.grad(result.square().sum(), taps)[0]

    stagefft.clear_cache()  # so the plans are made during the capture
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = step(x, taps)
    stagefft.clear_cache()
    stagefft.dct(torch.ones(256, device="cuda"), 3, norm="ortho")  # this would reuse freed memory
    x.mul_(2)
    graph.replay()
    expected = step(x.cpu(), taps.detach().cpu().requires_grad_())
    torch.testing.assert_close(results, expected, atol=1e-3, rtol=1e-4, check_device=False)


def test_a_cupy_graph(arrays):
    import cupy

    x, taps = (cupy.asarray(each) for each in arrays)
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        job(x, taps)
        stream.begin_capture()
        result = job(x, taps)
        graph = stream.end_capture()
        x *= 2
        graph.launch(stream)
        stream.synchronize()
    torch.testing.assert_close(torch.as_tensor(result), expected_of(*arrays), atol=1e-4, rtol=0)


def test_the_workspace_comes_from_the_callers_allocator():
    x = torch.ones(4, 1 << 20, dtype=torch.complex64, device="cuda")
    pipeline = stagefft.Pipeline(
        x.shape, [stagefft.Fft(), stagefft.Power()], x.dtype, device=x.device
    )
    out = pipeline(x)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    pipeline(x, out)
    assert torch.cuda.max_memory_allocated() - before >= pipeline.workspace_bytes > 0
    assert torch.cuda.memory_allocated() == before


def test_a_function_gets_its_parameters():
    scaled = stagefft.Function(
        "float apply(float x, long long, long long, float by) { return x * by; }"
    )
    pipeline = stagefft.Pipeline(
        [4], [scaled, stagefft.Fft()], "float32", device="cuda", parameter_bytes=4
    )
    assert pipeline(torch.ones(4, device="cuda"), parameters=np.float32(3)).tolist() == [12, 0, 0]


def test_devices_must_agree():
    with pytest.raises(ValueError, match="cpu and cuda:0"):
        stagefft.fftconvolve(torch.ones(8), torch.ones(4, device="cuda"))
    with pytest.raises(ValueError, match="x is on cuda:0; the plan is for cpu"):
        stagefft.Plan([4], "float32")(torch.ones(4, device="cuda"))


def test_changing_batch_sizes_compile_few_kernels(tmp_path):
    program = """
import cupy, stagefft
x = cupy.ones((3000, 1024), "complex64")
for rows in range(1, 3000, 7):
    stagefft.fft(x[:rows])
"""
    subprocess.run(
        [sys.executable, "-c", program],
        check=True,
        env=os.environ | {"STAGEFFT_CACHE_DIR": str(tmp_path)},
    )
    assert 1 <= sum(each.is_file() for each in tmp_path.rglob("*")) <= 8
