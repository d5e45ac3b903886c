"""What kernels and models have in common."""

from collections.abc import Mapping, Sequence
from typing import Any

from tenon import _native
from tenon._errors import Error
from tenon._options import Path, Settings, path_of


def in_order(
    names: Sequence[str],
    args: tuple[Any, ...],
    kwargs: Mapping[str, Any],
    defaults: Mapping[str, Any],
) -> tuple[Any, ...]:
    """A call's arguments, all by position."""
    if len(args) == len(names) and not kwargs:
        return args
    listed = ", ".join(names) or "none"
    if len(args) > len(names):
        raise Error(f"this takes {len(names)} argument(s), not {len(args)}: {listed}")
    rest = names[len(args) :]
    for name in kwargs.keys() - rest:
        problem = "is given twice" if name in names else f"is not among the arguments: {listed}"
        raise Error(f"{name!r} {problem}")
    kwargs = {**defaults, **kwargs}
    for name in rest:
        if name not in kwargs:
            raise Error(f"argument {name!r} is not given")
    return args + tuple(kwargs[name] for name in rest)


def no_source() -> Error:
    return Error("a saved file holds only code; compile its source for this")


class Compiled(_native.Dispatcher):
    """Code that can say how it was made. Each of those answers takes a compilation of its own."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def _function(self) -> _native.Function:
        raise NotImplementedError

    def _executable(self) -> _native.Executable:
        raise NotImplementedError

    def schedule(self) -> str:
        """The steps that were applied, as text that the option `schedule` takes."""
        return self._settings.compiler().to_schedule(self._function())[0]

    def explain(self) -> str:
        """What became of each stage, and why."""
        return self._settings.compiler().to_schedule(self._function())[1]

    def assembly(self) -> str:
        """The machine code as text, or for Vulkan the SPIR-V."""
        return self._settings.compiler().to_assembly(self._function())

    def save(self, path: Path) -> None:
        """Writes a file that `tenon.load` runs with no compilation."""
        self._executable().save(path_of(path))
