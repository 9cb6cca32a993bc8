"""A pytest plugin that makes stagefft SciPy's back end, and counts the calls that it serves."""

import collections
import multiprocessing

import scipy.fft

import stagefft

calls = collections.Counter()


class Counting:
    __ua_domain__ = stagefft.__ua_domain__

    @staticmethod
    def __ua_function__(method, args, kwargs):
        calls["served"] += 1  # a call that raises is served too
        result = stagefft.__ua_function__(method, args, kwargs)
        if result is NotImplemented:
            calls["served"] -= 1
            calls["other functions" if "fht" in method.__name__ else "long double or plan"] += 1
        return result


def pytest_configure():
    scipy.fft.register_backend("scipy")
    scipy.fft.set_global_backend(Counting)


def pytest_collection_finish():
    # A test wants the same rounding from its child processes, so they must inherit the back end.
    multiprocessing.set_start_method("fork", force=True)


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"calls: {dict(calls)}")
