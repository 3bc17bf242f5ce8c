"""The environment variables and the module search path that workers get."""

import os
import sys

_FIXED_VARIABLES = {
    "LC_ALL": "C.UTF-8",
    "LANGUAGE": "C",
    "TZ": "UTC",
    "PYTHONUTF8": "1",
    "PYTHONWARNINGS": "",
    # PyMuPDF installs onnxruntime, which sends telemetry by default.
    "ORT_DISABLE_TELEMETRY": "1",
    # The workers already use every core, and a fork inherits none of the server's threads.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc then reuses the buffers for a page's pixels, instead of faulting in new ones each time.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    # Huge pages for those buffers: page faults are most of the cost of a small run.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
_REMOVED_VARIABLES = "PDFPROBE_PASSWORD", "PYTHONHASHSEED", "PYTHONPATH", "TMPDIR"


def get_worker_environment() -> dict[str, str]:
    """Return the variables that all workers share. Each server adds its seed and its paths."""
    environment = os.environ | _FIXED_VARIABLES
    environment["PWD"] = os.getcwd()
    for name in _REMOVED_VARIABLES:
        environment.pop(name, None)
    return environment


def get_module_search_path() -> list[str]:
    """Return the workers' `sys.path`: that of this process, without the working directory."""
    return [entry for entry in sys.path if entry]
