"""Calls weft's kernels on NumPy's arrays. The folder that holds the module must be on PYTHONPATH."""

import importlib

import numpy as np

weft_example = importlib.import_module("weft_example")

# [use]
image = np.arange(20, dtype=np.float32).reshape(4, 5) ** 2
weft_example.scale(image[:, ::2], 0.5)  # in NumPy's own memory
inner = np.from_dlpack(weft_example.smoothed(image))  # in weft's own memory
# [/use]
print(image, inner, sep="\n")
