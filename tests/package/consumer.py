"""Uses an installed package, in an environment that has no CUDA library."""

import importlib.resources
import pathlib
import re

import stagefft

assert stagefft.rfft([1, 2, 3, 4]).tolist() == [10, -2 + 2j, -2]
assert importlib.resources.files(stagefft).joinpath("py.typed").is_file()
assert not re.search("libcu|libnv", pathlib.Path("/proc/self/maps").read_text())

refusal = "the driver is there"
try:
    stagefft.Plan([4], "complex64", device="cuda")
except stagefft.Error as error:
    refusal = str(error)
assert "driver" in refusal, refusal  # and not that the build lacks CUDA
