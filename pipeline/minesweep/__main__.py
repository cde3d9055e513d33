import sys

from minesweep.cli.main import main

sys.exit(main())
