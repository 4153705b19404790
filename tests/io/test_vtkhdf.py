"""Image files, as VTK's own reader sees them."""

import numpy as np
import pytest
import sample

TYPES = {"vector": "float64", "complex": "float64", "integer": "int32"}


def assert_holds_the_sample(image, arrays, size, step):
    assert image.GetDimensions() == (size[0], size[1], max(size[2], 1))
    assert (image.GetOrigin(), image.GetSpacing()) == ((1, 2, 3), (0.5, 0.5, 0.5))
    assert image.GetFieldData().GetArray("step").GetValue(0) == step
    assert set(arrays) == {*sample.COMPONENTS, "domain"}
    np.testing.assert_array_equal(arrays["domain"], sample.image(size, 1) != 0)
    for name, components in (sample.COMPONENTS | ({} if size[2] else {"f": 5})).items():
        np.testing.assert_array_equal(arrays[name], sample.image(size, components), name)
        assert arrays[name].dtype == TYPES.get(name, "float32")


@pytest.mark.parametrize(
    ("size", "blocks", "step"),
    [
        ((5, 4, 3), (1, 1, 1), 0),
        ((5, 4, 3), (2, 2, 2), 1),
        ((5, 4, 3), (1, 3, 1), 2),
        ((7, 5, 0), (3, 2, 1), 3),
        ((5, 4, 1), (1, 1, 1), 0),
        ((5, 1, 3), (1, 1, 2), 0),
        ((1, 4, 3), (1, 1, 1), 0),
        ((5, 1, 1), (1, 1, 1), 0),
        ((1, 1, 3), (1, 1, 1), 0),
        ((1, 1, 1), (1, 1, 1), 0),
    ],
)
def test_vtk_reads_each_kind_of_field(run_example, read_image, size, blocks, step):
    name = "größe 1.vtkhdf"
    assert run_example(*sample.command("image", name, size, blocks, step)).stdout == "written\n"
    assert_holds_the_sample(*read_image(name), size, step)


def test_ranks_write_the_bytes_that_one_block_does(run_example, read_image, tmp_path, backend):
    run_example(*sample.command("image", "one"))
    run_example(*sample.command("image", "many", blocks=(2, 2, 2), backend=backend), ranks=3)
    assert_holds_the_sample(*read_image("many"), (5, 4, 3), 3)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "many").read_bytes()


@pytest.mark.parametrize("size", [(700, 200, 2), (300, 200, 5)])
def test_an_image_larger_than_the_writer_s_buffer_is_whole(run_example, read_image, size):
    run_example(*sample.command("image", "large", size))
    np.testing.assert_array_equal(read_image("large")[1]["vector"], sample.image(size, 3))
