"""The script that starts a worker, in a Python that need not have sealane.

It loads this folder as a package under a private name, so that the user's modules can neither meet ours nor shadow
them. Any Python can parse it, so that one which is too old says so.
"""

import os
import sys

PACKAGE = "_sealane_worker"
OLDEST = (3, 9)

if __name__ == "__main__":
    if sys.version_info < OLDEST:
        sys.exit("Workers need Python 3.9 or later, and this is " + sys.version.split()[0] + ".")
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]  # this folder
    sys.modules[PACKAGE] = type(sys)(PACKAGE)
    sys.modules[PACKAGE].__path__ = [os.path.dirname(__file__)]
    __import__(PACKAGE + ".program", fromlist=["main"]).main()
