"""What every compiled kernel stands on: a caching decorator and SIMD vectors."""

import functools
import importlib
from typing import Any


@functools.cache
def kernels(module: str) -> Any:
    """Import a module that loads numba, on demand. An import statement is slow to repeat."""
    return importlib.import_module(module)
