"""What the programs of `callboard shims` run. The first argument is the program's name."""

from __future__ import annotations

import sys

from .cli.exits import exit_with
from .main import main

if __name__ == "__main__":
    del sys.argv[0]
    exit_with(main(drop_in=sys.argv[0]))
