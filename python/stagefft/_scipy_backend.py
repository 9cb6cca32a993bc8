"""What `scipy.fft.set_backend` asks of a module."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from stagefft import _transforms
from stagefft._frameworks import NUMPY, framework_of

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """NotImplemented leaves a call to the next back end, which is normally SciPy's own."""
    function = getattr(_transforms, method.__name__, None)
    x = args[0] if args else kwargs.get("x")
    # What SciPy returns for another framework's array depends on its settings.
    if function is None or kwargs.get("plan") is not None or framework_of(x) is not NUMPY:
        return NotImplemented
    if np.asarray(x).dtype.type in (np.longdouble, np.clongdouble):
        return NotImplemented
    # A program that is written for SciPy expects its count of threads.
    if (
        len(args) <= function.__code__.co_varnames.index("workers")
        and kwargs.get("workers") is None
    ):
        kwargs = {**kwargs, "workers": sys.modules["scipy.fft"].get_workers()}
    return function(*args, **kwargs)
