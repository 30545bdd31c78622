"""python parse_only.py LISTING: decode each JSON line of the listed files, on two cores."""

import sys
from multiprocessing import Pool
from pathlib import Path

from msgspec import json


def count_lines(path):
    with Path(path).open("rb") as file:
        return sum(bool(json.decode(line)) for line in file)


if __name__ == "__main__":
    with Pool(2) as pool:
        print(sum(pool.map(count_lines, Path(sys.argv[1]).read_text().splitlines())))
