"""Calls weft's kernels on NumPy's arrays. The folder that holds the module must be on PYTHONPATH."""

import importlib

import numpy as np

weft_example = importlib.import_module("weft_example")

# [use]
points = np.array([[1.0, 2.0, 1.0], [2.0, 3.0, 3.0]])
weft_example.scale(points[:, 2:], 2)  # in NumPy's own memory
distances = np.asarray(weft_example.distances(points))  # in weft's own memory
# [/use]
print(points, distances, sep="\n")
assert distances.tolist() == [3, 7]
