"""A device is a GPU's CUDA ordinal, or CPU."""

import contextlib
import functools
import re

from stagefft import _core

CPU = -1


@functools.cache
def core_device(device: int) -> _core.Device:
    if device == CPU:
        return _core.Device.cpu()
    from cuda import pathfinder

    # The library finds an NVRTC that is already loaded. Without one, it says where it has looked.
    with contextlib.suppress(pathfinder.DynamicLibNotFoundError):
        pathfinder.load_nvidia_dynamic_lib("nvrtc")
    return _core.Device.cuda(device)


def parse_device(device: object) -> int:
    """From "cpu", "cuda", "cuda:1", or a device of PyTorch or CuPy."""
    if isinstance(ordinal := getattr(device, "id", None), int):
        return ordinal
    if not (match := re.fullmatch(r"cpu|cuda(?::(\d+))?", str(device))):
        raise ValueError(f'device is {device!r}; it must be "cpu", "cuda" or such as "cuda:1"')
    return CPU if match[0] == "cpu" else int(match[1] or 0)


def device_name(device: int) -> str:
    return "cpu" if device == CPU else f"cuda:{device}"
