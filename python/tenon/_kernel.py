"""A compiled function of arrays and numbers."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from tenon import _native
from tenon._compiled import Compiled, in_order, no_source
from tenon._options import Path, Settings

# A kernel whose constants change back and forth keeps the code for this many sets of them.
_KEPT_VERSIONS = 8

# python/native/dispatcher.h says what these mean.
Guard = tuple[object, str, object] | Callable[[], bool]


@dataclass(frozen=True)
class Script:
    """A function in TVMScript. The scripts of one kernel differ only in their texts."""

    text: bytes
    name: str
    function: str = ""
    defines: Mapping[str, str] = field(default_factory=dict, compare=False)
    constants: Mapping[str, _native.Array] = field(default_factory=dict, compare=False)

    def read(self) -> _native.Function:
        return _native.read_function(
            self.text, self.name, self.defines, self.function, self.constants
        )

    def script(self, settings: Settings) -> tuple["Script", list[Guard]]:
        """As an Origin, a script stays as it is."""
        return self, []


class Origin(Protocol):
    """Where a kernel comes from."""

    def script(self, settings: Settings) -> tuple[Script, list[Guard]]:
        """The script as of now, and what tells whether it still is."""


class Kernel(Compiled):
    """A function from `jit`, `compile` or `load`. It writes its outputs, which are arguments."""

    __module__ = "tenon"

    def __init__(self, origin: Origin | _native.Executable, settings: Settings) -> None:
        super().__init__(settings)
        self._origin = None if isinstance(origin, _native.Executable) else origin
        self._compile = functools.lru_cache(_KEPT_VERSIONS)(
            lambda script: settings.compile(script.read())
        )
        if isinstance(origin, _native.Executable):
            self._install(origin, ())

    def script(self) -> str:
        """The TVMScript that is compiled, which the `tenon` command takes too."""
        return self._script()[0].text.decode(errors="replace")

    def profile(self, *args: Any, **kwargs: Any) -> str:
        """Calls the kernel several times, and gives the time of each of its loop nests."""
        executable = self._settings.compile(self._function(), profiles=True)
        return executable.profile(self._in_order(executable, args, kwargs))

    def with_schedule(self, schedule: Path) -> "Kernel":
        """The same kernel under other steps."""
        if self._origin is None:
            raise no_source()
        return Kernel(self._origin, self._settings.with_schedule(schedule))

    def __reduce__(self) -> str:
        """Pickles a decorated function by its name, as Python does a plain one."""
        if not hasattr(self, "__qualname__"):
            raise TypeError("only a kernel under @tenon.jit can be pickled; use save()")
        return str(self.__qualname__)

    def _script(self) -> tuple[Script, list[Guard]]:
        if self._origin is None:
            raise no_source()
        return self._origin.script(self._settings)

    def _function(self) -> _native.Function:
        return self._script()[0].read()

    def _executable(self) -> _native.Executable:
        executable = self._current()
        if executable is None:
            script, guards = self._script()
            executable = self._compile(script)
            self._install(executable, tuple(guards))
        return executable

    def _call_slowly(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        executable = self._executable()
        return executable.call(self._in_order(executable, args, kwargs))

    def _in_order(
        self, executable: _native.Executable, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, ...]:
        # Python knows a `T.handle` by its own name, and not by that of its buffer.
        names = getattr(self._origin, "parameters", None) or executable.parameters
        return in_order(names, args, kwargs, getattr(self._origin, "defaults", {}))
