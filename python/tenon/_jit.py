"""The decorator."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Unpack, overload

from tenon._errors import Error
from tenon._kernel import Kernel, Script
from tenon._options import Options, Settings
from tenon._script_writer import PythonKernel


@overload
def jit(function: Callable[..., Any], /, **options: Unpack[Options]) -> Kernel: ...
@overload
def jit(**options: Unpack[Options]) -> Callable[[Callable[..., Any]], Kernel]: ...
def jit(function: Any = None, /, **options: Unpack[Options]) -> Any:
    """Makes a kernel of a Python function, or of one from TVM's `T.prim_func`.

    It is compiled by its first call, and again when a global or a closure's variable that it reads
    has changed.

    Args:
        function: Left out, as in `@tenon.jit(target="vulkan")`, this gives a decorator.
        options: `target`, `schedule`, `typical`, `cpu`, `strict_fp` and `unchecked`.
    """
    settings = Settings(options)
    if function is None:
        return functools.partial(jit, **options)
    if isinstance(function, Kernel) and function._origin is not None:
        return Kernel(function._origin, Settings(function._settings.options | options))
    if inspect.isfunction(function):
        kernel = Kernel(PythonKernel(function), settings)
        functools.update_wrapper(kernel, function, updated=())
        return kernel
    if callable(getattr(function, "script", None)):
        return Kernel(Script(function.script().encode(), "<script>"), settings)
    raise Error(f"tenon.jit takes a function, not a {type(function).__name__}")
