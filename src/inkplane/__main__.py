"""`python -m inkplane` is the `inkplane` command."""

import sys

from inkplane.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
