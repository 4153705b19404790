"""Makes `python -m limen` the `limen` command."""

import gc
import sys

from limen.cli import main

gc.freeze()  # Python would otherwise go through SymPy's objects again and again, and on exit
sys.exit(main())
