import sys

from firesight.cli import main

sys.exit(main())
