import sys

from firesight.cli import program

sys.exit(program())
