"""One limit on CPU threads, for PyTorch, ONNX Runtime and the compiled kernels."""

import os
import sys


def limit_threads(threads: int | None) -> None:
    """Call it before loading a model."""
    if threads:
        for library in ("OMP", "MKL", "OPENBLAS"):  # For those that are yet to be imported.
            os.environ[f"{library}_NUM_THREADS"] = str(threads)
        if sys.modules.get("torch"):
            sys.modules["torch"].set_num_threads(threads)
        if "numpy" in sys.modules:
            from threadpoolctl import threadpool_limits

            threadpool_limits(threads, user_api="blas")


def thread_limit() -> int:
    if sys.modules.get("torch"):
        return int(sys.modules["torch"].get_num_threads())
    wish = os.environ.get("OMP_NUM_THREADS", "")
    return (int(wish) if wish.isdecimal() else 0) or usable_cores()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
