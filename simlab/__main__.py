"""`python -m simlab`."""

import sys

from simlab._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
