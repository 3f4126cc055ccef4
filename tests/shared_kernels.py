"""Let a notebook use the machine code of the module that it exports.

Numba caches the package's kernels on disk, but would compile the notebook's own copies anew at each run.
"""

import ast
import importlib
import inspect
import sys

import numpy as np


def _is_kernel(value):
    runtime = sys.modules.get("rankbook.numerics.runtime")
    return runtime is not None and isinstance(value, runtime.Kernel)


def _source(function):
    return inspect.getsource(function).strip()


def _same_value(ours, theirs):
    if _is_kernel(theirs):
        return _is_kernel(ours) and ours.compiled is theirs.compiled
    if isinstance(theirs, np.ndarray):
        return isinstance(ours, np.ndarray) and ours.dtype == theirs.dtype and np.array_equal(ours, theirs)
    if type(ours) is type(theirs) and hasattr(theirs, "__wrapped__"):  # such as one of Numba's intrinsics
        return ours is theirs or _source(ours) == _source(theirs)
    return type(ours) is type(theirs) and ours == theirs


def _same_kernel(ours, theirs):
    """Whether the two have the same source, and its global names have the same values."""
    source, here, there = _source(ours.py_func), ours.py_func.__globals__, theirs.py_func.__globals__
    if source != _source(theirs.py_func):
        return False
    names = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    return all(name in here and _same_value(here[name], there[name]) for name in names & there.keys())


def share_kernels(namespace, module):
    """Point each kernel that a notebook defined at the same kernel in `module`. Any that differs is left to compile."""
    for name, ours in list(namespace.items()):
        if _is_kernel(ours) and ours.compiled.py_func.__module__ == "__main__":
            theirs = getattr(importlib.import_module(module), name, None)
            if _is_kernel(theirs) and _same_kernel(ours, theirs):
                ours.compiled = theirs.compiled
