"""A compiled ONNX model."""

import functools
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from tenon import _native
from tenon._compiled import Compiled, in_order, no_source
from tenon._errors import Error
from tenon._options import Path, Settings

# A model that is compiled for each call's shapes keeps the code for this many of them.
_KEPT_VERSIONS = 8


@dataclass(frozen=True)
class ModelSource:
    """A model's file is read again when it is needed, so that its weights are not held twice."""

    read: Callable[[], _native.Graph]
    dimensions: Mapping[str, int]
    constants: Mapping[str, _native.Array]
    state: Mapping[str, str]

    def function(
        self, graph: _native.Graph, settings: Settings, inputs: Mapping[str, _native.Array]
    ) -> tuple[_native.Function | None, set[str]]:
        return graph.to_function(
            self.dimensions,
            self.constants,
            self.state,
            inputs,
            settings.strict_fp,
            settings.is_for_vulkan,
        )


@dataclass(frozen=True)
class _Version:
    """The code for some shapes, and for the values of the inputs that decide a shape."""

    types: list[tuple[str, tuple[int, ...]]]
    values: dict[str, bytes]
    executable: _native.Executable


def _as_array(value: Any) -> Any:
    """A NumPy scalar stands for an array with no dimensions."""
    is_scalar = not hasattr(value, "__dlpack__") and hasattr(value, "__array__")
    return value.__array__() if is_scalar else value


@functools.cache
def _converter_to(kind: type) -> Callable[[_native.Array], Any]:
    """What makes that kind of array of Tenon's. Its library is the first with a `from_dlpack`."""
    for base in kind.__mro__:
        name = base.__module__.partition(".")[0]
        if name == "numpy":
            return _native.Array.numpy
        library = sys.modules.get("jax.numpy" if name == "jaxlib" else name)
        if converter := getattr(library, "from_dlpack", None):
            return converter  # type: ignore[no-any-return]
    return lambda array: array


class Model(Compiled):
    """A model from `compile` or `load`. A call gives a list of its outputs, in the graph's order."""

    __module__ = "tenon"

    inputs: list[str]
    outputs: list[str]

    def __init__(self, source: ModelSource | _native.Executable, settings: Settings) -> None:
        super().__init__(settings)
        self._source = None if isinstance(source, _native.Executable) else source
        # A model that can be compiled only for given inputs has a graph, and no code of its own.
        self._code: _native.Executable | None = None
        self._graph: _native.Graph | None = None
        self._versions: list[_Version] = []
        if isinstance(source, _native.Executable):
            self._code, self.inputs, self.outputs = source, source.parameters, source.results
            return
        graph = source.read()
        self.inputs = [name for name in graph.inputs if name not in source.constants]
        self.outputs = graph.outputs(source.state)
        function, _ = source.function(graph, settings, {})
        if function is None:
            self._graph = graph
        else:
            del graph
            self._code = settings.compile(function)

    def __call__(self, /, *args: Any, **kwargs: Any) -> list[Any]:
        given = in_order(self.inputs, args, kwargs, {})
        arrays = tuple(map(_as_array, given))
        code = self._code or self._code_for(arrays)
        for n, value in enumerate(given):
            if value is not arrays[n] and code.writes(n):
                raise Error(f"{self.inputs[n]!r} is a state, so it must be an array, not a scalar")
        outputs = code.call(arrays)
        convert = _converter_to(arrays[0].__class__) if arrays else _native.Array.numpy
        return [convert(each) if each.device == "cpu" else each for each in outputs]

    def profile(self, /, *args: Any, **kwargs: Any) -> str:
        """Calls the model several times, and gives the time of each of its layers."""
        arrays = tuple(map(_as_array, in_order(self.inputs, args, kwargs, {})))
        function = self._function() if self._code else self._function_for(self._copies(arrays))[0]
        return self._settings.compile(function, profiles=True).profile(arrays)

    def with_schedule(self, schedule: Path) -> "Model":
        """The same model under other steps."""
        if self._source is None:
            raise no_source()
        return Model(self._source, self._settings.with_schedule(schedule))

    def _copies(self, arrays: tuple[Any, ...]) -> dict[str, _native.Array]:
        named = zip(self.inputs, arrays, strict=True)
        return {name: _native.copy_array(array, name, False) for name, array in named}

    def _code_for(self, arrays: tuple[Any, ...]) -> _native.Executable:
        inputs = self._copies(arrays)
        types = [(array.dtype, array.shape) for array in inputs.values()]
        for version in self._versions:
            if version.types == types and all(
                inputs[name].tobytes() == value for name, value in version.values.items()
            ):
                return version.executable
        function, deciding = self._function_for(inputs)
        values = {name: inputs[name].tobytes() for name in deciding}
        version = _Version(types, values, self._settings.compile(function))
        self._versions = [version, *self._versions][:_KEPT_VERSIONS]
        return version.executable

    def _function_for(
        self, inputs: Mapping[str, _native.Array]
    ) -> tuple[_native.Function, set[str]]:
        if self._source is None:
            raise no_source()
        graph = self._graph or self._source.read()
        function, deciding = self._source.function(graph, self._settings, inputs)
        if function is None:
            hint = f"give {', '.join(sorted(deciding))} in `constants`" if deciding else ""
            raise Error(
                "this model is compiled anew for each call's inputs, so it has no one form\n"
                f"hint: {hint or 'fix its dimensions in `defines`'}"
            )
        return function, deciding

    def _function(self) -> _native.Function:
        return self._function_for({})[0]

    def _executable(self) -> _native.Executable:
        return self._code or self._settings.compile(self._function())
