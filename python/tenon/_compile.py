"""From a file, a text or another library's object to something to call."""

import functools
import os
from collections.abc import Callable, Mapping
from typing import Any, Unpack

from tenon import _native
from tenon._errors import Error
from tenon._kernel import Kernel, Script
from tenon._literals import literal_of
from tenon._model import Model, ModelSource
from tenon._options import MAX_SIZE, Options, Path, Settings, count_of, named, path_of, printable


def _is_text(source: Any) -> bool:
    return isinstance(source, str) and "\n" in source


def _reader_of_file(path: bytes) -> Callable[[], _native.Graph]:
    def stamp() -> tuple[int, int] | None:
        return (os.path.getsize(path), os.stat(path).st_mtime_ns) if os.path.exists(path) else None

    first = stamp()

    def read() -> _native.Graph:
        if stamp() != first:
            raise Error(f"{printable(os.fsdecode(path))} has changed since it was compiled")
        return _native.Graph.read(path)

    return read


def _reader_of_model(source: Any) -> Callable[[], _native.Graph] | None:
    if hasattr(source, "SerializeToString"):
        source = source.SerializeToString()
    if isinstance(source, bytes):
        return functools.partial(_native.Graph.parse, source)
    if isinstance(source, str | os.PathLike) and not _is_text(source):
        path = path_of(source)
        if path.lower().endswith(b".onnx"):
            return _reader_of_file(os.path.join(os.getcwdb(), path))
    return None


def _text_of_script(source: Any) -> tuple[bytes, str]:
    """The text, and what errors call it."""
    if _is_text(source):
        return source.encode(errors="replace"), "<script>"
    if isinstance(source, str | os.PathLike):
        return _native.read_script_file(path_of(source)), printable(source)
    if callable(getattr(source, "script", None)):
        return _text_of_script(source.script())
    hint = "; use tenon.jit" if callable(source) else ""
    raise Error(f"cannot compile a {type(source).__name__}{hint}")


def compile(
    source: Any,
    /,
    *,
    function: str = "",
    defines: Mapping[str, Any] | None = None,
    constants: Mapping[str, Any] | None = None,
    state: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Any:
    """Compiles an ONNX model to a `Model`, or a script to a `Kernel`.

    Args:
        source: A path, a script's text, a ModelProto or its bytes, or a function or module of TVM.
        function: Which of a script's functions, if there are several and none is `main`.
        defines: Values for a model's named dimensions, or for a script's constants.
        constants: Arrays that take the place of the arguments of those names. They are copied.
        state: For each output of a model that takes an input's place, that input, which a call then
            updates in place. A `*` stands for the same text in both names.
        options: As for `jit`.
    """
    settings = Settings(options)
    defines = named(defines, "defines")
    arrays = {
        name: _native.copy_array(array, name, False)
        for name, array in named(constants, "constants").items()
    }
    if read := _reader_of_model(source):
        if function:
            raise Error("`function` is for scripts, not for models")
        dimensions = {
            name: count_of(extent, f"the dimension {name!r}", 0, MAX_SIZE)
            for name, extent in defines.items()
        }
        places = named(state, "state")
        if not all(isinstance(name, str) for name in places.values()):
            raise Error("`state` maps the names of outputs to the names of inputs")
        return Model(ModelSource(read, dimensions, arrays, places), settings)
    if state:
        raise Error("`state` is for models; a script can read and write one buffer")

    texts = {}
    for name, value in defines.items():
        if (text := literal_of(value, typed=False)) is None:
            raise Error(f"{name!r} cannot be defined as a {type(value).__name__}")
        texts[name] = text
    kernel = Kernel(Script(*_text_of_script(source), str(function or ""), texts, arrays), settings)
    kernel._executable()
    return kernel


def load(path: Path) -> Any:
    """Opens what `save` wrote, as a `Kernel` or a `Model`. The file is code: trust it as such."""
    executable = _native.Executable.load(path_of(path))
    return (Model if executable.is_model else Kernel)(executable, Settings({}))
