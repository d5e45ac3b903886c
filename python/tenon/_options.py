"""How a function is compiled."""

import os
import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal, TypedDict

from tenon import _native
from tenon._errors import Error

Path = str | os.PathLike[str]

# The largest that a dimension may be.
MAX_SIZE = 1 << 40


class Options(TypedDict, total=False):
    """The keywords that `jit` and `compile` share. docs/python.md explains them."""

    target: Literal["cpu", "vulkan"]
    schedule: Path
    typical: Mapping[str, int]
    cpu: str
    strict_fp: bool
    unchecked: bool


def count_of(value: Any, what: str, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise Error(f"{what} must be an integer from {least} to {most}, not {value!r}")
    return int(value)


def named(values: Any, what: str) -> dict[str, Any]:
    """A dict with strings as keys. None stands for an empty one."""
    if not isinstance(values, Mapping | None) or not all(type(key) is str for key in values or {}):
        raise Error(f"`{what}` must be a dict whose keys are names")
    return dict(values or {})


def printable(path: Path) -> str:
    """A file's name for messages, which are UTF-8 and one line whatever the name is."""
    return os.fsdecode(path).encode(errors="replace").decode().replace("\n", " ").replace("\r", " ")


def path_of(path: Any) -> bytes:
    if not isinstance(path, str | os.PathLike) or b"\0" in os.fsencode(path):
        raise Error(f"expected the path of a file, not {path!r:.80}")
    return os.fsencode(path)


def _steps_of(schedule: Path) -> tuple[str, str] | None:
    """The name and the text of the user's steps, if there are any."""
    if schedule in ("auto", "none"):
        return None
    if isinstance(schedule, str) and ("\n" in schedule or schedule.endswith(")")):
        return "<schedule>", schedule
    text = _native.read_script_file(path_of(schedule))
    return printable(schedule), text.decode(errors="replace")


class Settings:
    """Options that have been checked."""

    def __init__(self, options: Options) -> None:
        for name in options.keys() - Options.__annotations__.keys():
            raise Error(f"there is no option {name!r}")
        target = options.get("target", "cpu")
        if target not in ("cpu", "vulkan"):
            raise Error(f"the target must be 'cpu' or 'vulkan', not {target!r}")
        self.options = options
        self.is_for_vulkan = target == "vulkan"
        self.strict_fp = bool(options.get("strict_fp"))
        self._steps = _steps_of(options.get("schedule", "auto"))
        self._typical = {
            name: count_of(size, f"the typical size of {name!r}", 1, MAX_SIZE)
            for name, size in named(options.get("typical"), "typical").items()
        }

    def with_schedule(self, schedule: Path) -> "Settings":
        return Settings({**self.options, "schedule": schedule})

    def compiler(self) -> _native.Compiler:
        return _native.Compiler(
            is_for_vulkan=self.is_for_vulkan,
            cpu=str(self.options.get("cpu", "")),
            strict_fp=self.strict_fp,
            unchecked=bool(self.options.get("unchecked")),
            auto_schedule=self.options.get("schedule", "auto") == "auto",
            schedule=self._steps,
            typical=self._typical,
        )

    def compile(self, function: _native.Function, profiles: bool = False) -> _native.Executable:
        executable, notes = self.compiler().to_code(function, profiles)
        for note in notes:
            warnings.warn(note, stacklevel=1, skip_file_prefixes=(os.path.dirname(__file__),))
        return executable
