"""Prints, as JSON, tables as pandas saves and prints them, each with the values that it holds."""

import itertools
import json

import numpy as np
import pandas as pd

ROWS, COLUMNS = 4, 3
RANDOM = np.random.default_rng(1)

VALUES = {
    "floats": RANDOM.normal(size=(ROWS, COLUMNS)).round(3) * [1, 100, 0.5],
    "integers": RANDOM.integers(-50, 5000, (ROWS, COLUMNS)),
    "gaps": np.where(np.eye(ROWS, COLUMNS), np.nan, RANDOM.normal(size=(ROWS, COLUMNS)).round(2)),
}
HEADERS = {
    "numbered": pd.RangeIndex(COLUMNS),
    "words": pd.Index(["sepal length", "b", "loss"]),
    "years": pd.Index([2020, 2021, 2022]),
    "rates": pd.Index([0.1, 0.01, 0.001], name="lr"),
}
INDEXES = {
    "numbered": pd.RangeIndex(ROWS),
    "words": pd.Index(["New York", "Rome", "Oslo", "Lima"]),
    "sizes": pd.Index([16, 32, 64, 128], name="batch"),
    "shuffled": pd.Index([7, 2, 31, 0]),
    "dates": pd.date_range("2020-01-30", periods=ROWS),
}
WRITERS = {
    "csv": lambda frame: frame.to_csv(),
    "csv with no index": lambda frame: frame.to_csv(index=False),
    "csv with no labels": lambda frame: frame.to_csv(index=False, header=False),
    "decimal commas": lambda frame: frame.to_csv(sep=";", decimal=","),
    "clipboard": lambda frame: frame.to_csv(sep="\t"),
    "print": repr,
    "wrapped print": lambda frame: frame.to_string(line_width=24),
    "IPython": lambda frame: f"In [2]: df\nOut[2]: \n{frame!r}\n",
    "series": lambda frame: repr(frame.iloc[:, 0]),
}


def tables():
    for kinds in itertools.product(VALUES, HEADERS, INDEXES, WRITERS):
        values, header, index, writer = kinds
        frame = pd.DataFrame(VALUES[values], INDEXES[index], HEADERS[header])
        wanted = frame.iloc[:, 0] if writer == "series" else frame
        cells = [None if np.isnan(cell) else float(cell) for cell in wanted.to_numpy().ravel()]
        text = WRITERS[writer](frame)
        yield {"name": ", ".join(kinds), "text": text, "shape": wanted.shape, "cells": cells}


print(json.dumps(list(tables())))
