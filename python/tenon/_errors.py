"""What Tenon raises."""


class Error(Exception):
    """Tenon refuses a kernel, a model, a file or a call. `file` and `line` say where, if known."""

    __module__ = "tenon"

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file = file
        self.line = line


class InternalError(Error):
    """The compiler has broken an invariant of its own."""

    __module__ = "tenon"
