"""Verify every lane against its pin. The same as `sealane verify`, and it takes the same arguments."""

import sys

from sealane.cli.main import main

if __name__ == "__main__":
    main(["verify", *sys.argv[1:]])
