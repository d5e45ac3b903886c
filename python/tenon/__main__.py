"""The `tenon` command."""

import os
import signal
import sys

from tenon import _native


def main() -> None:
    # Python would hold Ctrl-C back until the command has returned, and ignores a closed pipe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_native.run_command([os.fsencode(word) for word in sys.argv[1:]]))


if __name__ == "__main__":
    main()
