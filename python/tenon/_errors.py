"""What Tenon raises."""

import re


class Error(Exception):
    """Tenon refuses a kernel, a model, a file or a call. `file` and `line` say where, if known."""

    __module__ = "tenon"

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        # Generated code gives the place of a failed check only in its text.
        if file is None and (place := re.match(r"(.*?):(\d+):\d+: error: ", message)):
            file, line = place[1], int(place[2])
        self.file = file
        self.line = line


class InternalError(Error):
    """The compiler has broken an invariant of its own."""

    __module__ = "tenon"
