"""What a results folder holds."""

import csv


def rows(folder):
    with (folder / "runs.csv").open() as file:
        return [row | {"seconds": None} for row in csv.DictReader(file)]


def finished(folder):
    return {path.name: path.read_bytes() for path in folder.glob("runs/*.json")}
