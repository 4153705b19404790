"""Splits triangles into closed surfaces. Neither normals nor winding play a part."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from limen.errors import SpecError
from limen.voxelize.mesh_files import read_parts
from limen.voxelize.voxels import Indices, Reals

MOST_SHELLS = 20_000
WIDEST_CRACK = 1e-5  # Of the part's size: what six printed digits can leave between two patches.


class Part(NamedTuple):
    name: str
    shells: list[Reals]  # Each as [triangle, corner, axis].


class _OpenSurfaceError(Exception):
    pass


def closed_parts(path: Path) -> list[Part]:
    """The file's named parts or, if they are only patches of a surface, the file as one part."""
    parts = read_parts(path)
    if len(parts) > 1:
        try:
            return [Part(name or path.stem, _shells(part)) for name, part in parts]
        except _OpenSurfaceError:
            pass
    try:
        return [Part(path.stem, _shells(np.concatenate([part for _, part in parts])))]
    except _OpenSurfaceError as error:
        raise SpecError(f"{path} is not a closed surface: {error}") from None


def _shells(triangles: Reals) -> list[Reals]:
    vertices, faces = _closed_mesh(triangles)
    edges = _edges(faces)
    order = np.argsort(edges, kind="stable")
    edges, face = edges[order], order // 3
    same = np.flatnonzero(edges[1:] == edges[:-1])
    is_crowded = np.isin(edges[same], edges[2:][edges[2:] == edges[:-2]])
    plain = same[~is_crowded]
    label = _components(len(faces), face[plain], face[plain + 1])
    # Where more than two faces meet, pieces that are closed by themselves stay apart.
    crowded = np.union1d(same[is_crowded], same[is_crowded] + 1)
    pairs = np.column_stack([edges[crowded], label[face[crowded]]])
    pairs, counts = np.unique(pairs, axis=0, return_counts=True)
    loose = pairs[counts % 2 == 1]
    meet = np.flatnonzero(loose[1:, 0] == loose[:-1, 0])
    label = _components(label.max() + 1, loose[meet, 1], loose[meet + 1, 1])[label]
    if label.max() >= MOST_SHELLS:
        raise SpecError(f"a mesh has {label.max() + 1} surfaces, and the limit is {MOST_SHELLS}")
    by_shell = faces[np.argsort(label, kind="stable")]
    return np.split(vertices[by_shell], np.cumsum(np.bincount(label))[:-1])


def _closed_mesh(triangles: Reals) -> tuple[Reals, Indices]:
    """Vertices, and faces of which an even number meet at each edge."""
    vertices, faces = _distinct_rows(triangles.reshape(-1, 3))
    faces = _without_slivers(faces.reshape(-1, 3))
    widest = WIDEST_CRACK * np.ptp(vertices, axis=0).max()
    # Narrow cracks first, as the edges along them may be shorter than the widest.
    for crack in (widest / 100, widest / 10, widest):
        rim = np.unique(_open_edges(faces))
        if not len(rim):
            break
        faces = _without_slivers(_welded(vertices, rim, crack)[faces])
    if not len(faces):
        raise _OpenSurfaceError("none of its triangles has an area")
    # A repeated face is a slip of the exporter, unless it is the wall between two volumes.
    once = faces[np.sort(np.unique(_distinct_rows(np.sort(faces))[1], return_index=True)[1])]
    gaps = _open_edges(once)
    if not len(gaps):
        return vertices, once
    if not len(_open_edges(faces)):
        return vertices, faces
    ends = ["({:g}, {:g}, {:g})".format(*vertices[end]) for end in gaps[0]]
    raise _OpenSurfaceError(f"it has {len(gaps)} open edges, one from {ends[0]} to {ends[1]}")


def _welded(vertices: Reals, rim: Indices, crack: float) -> Indices:
    """The vertex that stands for each, once those of the rim have joined their neighbours."""
    near = rim[KDTree(vertices[rim]).query_pairs(crack, output_type="ndarray")]
    label = _components(len(vertices), near[:, 0], near[:, 1])
    first = np.unique(label, return_index=True)[1][label]
    # A chain of short edges must not shrink to a point.
    is_close = np.linalg.norm(vertices - vertices[first], axis=1) < 10 * crack
    return np.where(is_close, first, np.arange(len(vertices)))


def _distinct_rows(rows: Reals | Indices) -> tuple[Reals, Indices]:
    """As np.unique along axis 0 with the inverse, which takes five times as long."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    is_new = np.ones(len(rows), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    inverse = np.empty(len(rows), dtype=np.int64)
    inverse[order] = np.cumsum(is_new) - 1
    return ordered[is_new].astype(float), inverse


def _without_slivers(faces: Indices) -> Indices:
    return faces[np.all(faces != np.roll(faces, 1, axis=1), axis=1)]


def _edges(faces: Indices) -> Indices:
    """Three numbers a face, each with the edge's two vertices in its halves."""
    other = np.roll(faces, 1, axis=1)
    return np.ravel(np.minimum(faces, other) << 32 | np.maximum(faces, other))


def _open_edges(faces: Indices) -> Indices:
    edges, counts = np.unique(_edges(faces), return_counts=True)
    return np.column_stack(np.divmod(edges[counts % 2 == 1], 2**32))


def _components(count: int, first: Indices, second: Indices) -> Indices:
    graph = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int64)
