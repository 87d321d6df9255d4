"""Prints the share of each folder's lines that the C++ tests ran: line_coverage.py BUILD."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"

ran = defaultdict(dict)
for counts in Path(sys.argv[1]).resolve().glob("src/**/*.gcda"):
    report = json.loads(subprocess.check_output(["gcov", "--json-format", "--stdout", counts]))
    for file in report["files"]:
        path = Path(report["current_working_directory"], file["file"]).resolve()
        if path.is_relative_to(SOURCES):
            lines = ran[path.relative_to(SOURCES).parts[0]]
            for line in file["lines"]:
                place = path, line["line_number"]
                lines[place] = lines.get(place, False) or line["count"] > 0
ran["all"] = {place: done for lines in ran.values() for place, done in lines.items()}
for folder, lines in ran.items():
    print(f"{folder:10}{sum(lines.values()) / len(lines):6.0%} of {len(lines):,} lines")
