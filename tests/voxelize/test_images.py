"""Voxel images: NumPy arrays and TIFF stacks."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from shapes import box

LABELS = np.random.default_rng(3).choice([0, 7, 200], size=(5, 4, 12))
FLAGS = np.searchsorted([0, 7, 200], LABELS)


@pytest.mark.parametrize("dtype", ["u1", ">i2", "i8", "f4"])
@pytest.mark.parametrize("order", "CF")
def test_each_value_of_an_array_is_a_body(voxelize, dtype, order):
    file = voxelize({"rock.npy": LABELS.astype(dtype, order)})
    assert np.array_equal(file.flags, FLAGS)
    assert file.names == ["rock_7", "rock_200"]
    assert (file.report["spacing"], file.report["origin"]) == (1, [0, 0, 0])
    assert not file.has_walls


def test_a_plane_of_booleans_is_one_body_in_one_layer(voxelize):
    file = voxelize({"disc.npy": np.array([[True, False, False], [True, True, False]])})
    assert file.flags.tolist() == [[[1], [0], [0]], [[1], [1], [0]]]
    assert file.names == ["disc"]
    assert file.report["silhouette"] == [2, 2, 3]


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"compression": "zlib"}])
def test_the_pages_of_a_tiff_file_are_layers(voxelize, options):
    tifffile.imwrite("scan.TIF", LABELS.T.astype("u1"), **options)
    assert np.array_equal(voxelize({"scan.TIF": None}).flags, FLAGS)


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits"])
def test_the_usual_compressions_are_read(voxelize, compression):
    first, *others = map(Image.fromarray, LABELS.T.astype("u1"))
    first.save("scan.tif", save_all=True, append_images=others, compression=compression)
    assert np.array_equal(voxelize({"scan.tif": None}).flags, FLAGS)


def test_a_stack_may_have_been_written_page_by_page(voxelize):
    for page in LABELS.T.astype("u2"):
        tifffile.imwrite("scan.tiff", page, append=True)
    assert np.array_equal(voxelize({"scan.tiff": None}).flags, FLAGS)


def test_slices_are_stacked_by_their_numbers_and_not_as_a_shell_sorts_them(voxelize):
    names = [f"slice{z}.tif" for z in range(12)]
    for name, page in zip(names, LABELS.T.astype("u1"), strict=True):
        tifffile.imwrite(name, page)
    assert np.array_equal(voxelize(dict.fromkeys(sorted(names))).flags, FLAGS)


def test_cells_resamples_an_image(voxelize):
    doubled = np.kron(LABELS, np.ones((2, 2, 2), dtype=int))
    finer = voxelize({"a.npy": LABELS}, "--cells", 24)
    assert np.array_equal(finer.flags, np.searchsorted([0, 7, 200], doubled))
    assert (finer.report["spacing"], finer.report["origin"]) == (0.5, [-0.25] * 3)
    assert np.array_equal(voxelize({"a.npy": doubled}, "--cells", 12).flags, FLAGS)


def test_threshold_and_merge_make_one_body(voxelize):
    assert np.array_equal(voxelize({"a.npy": LABELS / 400}, "--threshold", 0.5).flags, FLAGS == 2)
    assert np.array_equal(voxelize({"a.npy": LABELS}, "--merge").flags, FLAGS > 0)


def test_images_of_one_shape_are_laid_over_each_other(voxelize):
    file = voxelize({"a.npy": LABELS > 0, "b.npy": LABELS > 7})
    assert (file.names, file.flags.tolist()) == (["a", "b"], FLAGS.tolist())


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.npy": LABELS / 400}, "fractions, not labels; give --threshold"),
        ({"a.npy": np.arange(512).reshape(8, 8, 8)}, "511 bodies, and flags for 255; a grey"),
        ({"a.npy": np.full((2, 2), np.nan)}, "holds NaN"),
        ({"a.npy": np.zeros((2, 2))}, "no cell is solid"),
        ({"a.npy": np.ones(5)}, "not real numbers along two or three axes"),
        ({"a.npy": np.ones((2, 2), dtype=complex)}, "holds complex128"),
        ({"a.npy": np.array([[{}]])}, "cannot be read as an image"),
        ({"a.npy": np.ones((8193, 1), dtype=bool)}, "8193 x 1 cells is too large"),
        ({"a.npy": b"\x93NUMPY"}, "cannot be read as an image"),
        ({"a.tif": "text"}, "cannot be read as an image"),
        ({"a.npy": LABELS, "b.npy": LABELS[1:]}, "b.npy has 4 x 4 x 12 voxels, but a.npy has 5 x"),
        ({"a.npy": LABELS, "b.stl": box(0, 1)}, "cannot be mixed"),
    ],
)
def test_a_bad_image_is_refused_with_the_cause(refusal, files, cause):
    assert cause in refusal(files)


def test_a_colour_picture_is_not_taken_for_a_stack(refusal):
    tifffile.imwrite("a.tif", np.ones((5, 6, 3), dtype="u1"), photometric="rgb")
    assert "in colour" in refusal({"a.tif": None})


@pytest.mark.parametrize("metadata", [{}, None])
def test_a_stack_that_is_cut_short_is_refused(refusal, tmp_path, metadata):
    with tifffile.TiffWriter("a.tif") as writer:
        for page in LABELS.T.astype("u1"):
            writer.write(page, metadata=metadata)
    data = (tmp_path / "a.tif").read_bytes()
    assert "cannot be read as an image" in refusal({"a.tif": data[: len(data) // 2]})
