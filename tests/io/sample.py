"""What the program write_sample writes."""

import numpy as np

COMPONENTS = {"real": 1, "vector": 3, "half": 2, "integer": 1, "complex": 4, "f": 7}


def values(x, y, z, component):
    return 1 + x + 10 * y + 100 * z - 1000 * component


def image(size, components):
    """By [z, y, x, component], with zeros in the solid cells."""
    z, y, x, k = np.indices((max(size[2], 1), size[1], size[0], components))
    return np.where((x >= 2) & (y >= 2), 0, values(x, y, z, k))


def command(kind, name, size=(5, 4, 3), blocks=(1, 1, 1), step=3, backend="cpu"):
    return "write_sample", kind, name, backend, *size, *blocks, step
