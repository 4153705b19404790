"""Meshes whose inside is known, and a reader that follows the description of the voxel file."""

import itertools
import struct

import h5py
import numpy as np

QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def corners(low, high):
    ranges = np.column_stack([np.broadcast_to(end, 3) for end in (low, high)]).astype(float)
    return np.array(list(itertools.product(*ranges)))


def box(low, high):
    """12 triangles. The diagonals of a cube's faces pass through the lines of cell centres."""
    return corners(low, high)[[face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))]]


def octahedron(centre, radius):
    return np.array([np.diag(s) for s in itertools.product((-radius, radius), repeat=3)]) + centre


def markers(size):
    """Two cells in opposite corners, which make the grid [0, size]³."""
    return np.concatenate([box(0, 1), box(size - 1, size)])


def binary_stl(triangles, header=b""):
    rows = b"".join(struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in triangles)
    return header.ljust(80) + struct.pack("<I", len(triangles)) + rows


def ascii_stl(triangles, name="part"):
    lines = [f"solid {name}"]
    for triangle in triangles:
        vertices = ["      vertex {:e} {:e} {:e}".format(*corner) for corner in triangle]
        lines += ["  facet normal 0 0 0", "    outer loop", *vertices, "    endloop", "  endfacet"]
    return "\n".join([*lines, f"endsolid {name}", ""])


def obj(vertices, faces, first=1, corner="{}"):
    lines = ["v {} {} {}".format(*vertex) for vertex in vertices]
    lines += ["f " + " ".join(corner.format(first + i) for i in face) for face in faces]
    return "\n".join([*lines, ""])


def ply(vertices, faces, form):
    header = [
        f"ply\nformat {form} 1.0\ncomment made for a test\nelement vertex {len(vertices)}",
        *(f"property float {axis}" for axis in "xyz"),
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n",
    ]
    if form == "ascii":
        rows = [*vertices, *((len(face), *face) for face in faces)]
        body = "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    else:
        order = "<" if "little" in form else ">"
        body = b"".join(struct.pack(f"{order}3f", *vertex) for vertex in vertices)
        body += b"".join(struct.pack(f"{order}B{len(f)}i", len(f), *f) for f in faces)
    return "\n".join(header).encode() + body


class VoxelFile:
    """`flags` is indexed [x, y, z]. A link leads along `offsets` into `cells`."""

    def __init__(self, path):
        with h5py.File(path) as file:
            self.attributes = dict(file.attrs)
            self.flags = file["flags"][()].T
            self.names = [name.decode() for name in file["bodies/name"]]
            self.body_cells = file["bodies/cells"][()].tolist()
            self.has_walls = "walls" in file
            if self.has_walls:
                self._read_walls(**{name: part[()] for name, part in file["walls"].items()})

    def _read_walls(self, start, link, distance):
        def spread(numbers, shape):
            return np.column_stack(np.unravel_index(numbers, shape, order="F"))

        bricks = [-(-side // 32) for side in self.flags.shape]
        brick = np.repeat(np.arange(len(start) - 1), np.diff(start))
        self.cells = 32 * spread(brick, bricks) + spread(link // 27, (32, 32, 32))
        self.offsets = spread(link % 27, (3, 3, 3)) - 1
        self.distances = distance

    def position(self, cells):
        return self.attributes["origin"] + self.attributes["spacing"] * cells

    def centres(self):
        return self.position(np.moveaxis(np.indices(self.flags.shape), 0, -1))

    def wall_points(self):
        return self.position(self.cells - (1 - self.distances[:, None]) * self.offsets)
