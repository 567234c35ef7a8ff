import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgba
from numpy.testing import assert_allclose, assert_array_equal

from podpls import POD
from podpls.plots._axes import GREY
from podpls.plots.fields import field, modes, reconstruction, sensors

MAP = np.array([[1, -2, 3], [4, np.nan, 0]])
MESH = {"x": [0, 1, 3], "y": [10, 12]}


def test_a_map_has_its_cells_in_place_and_its_mask_in_grey():
    ax = field(MAP, **MESH, label="$5 or $6")
    mesh = ax.collections[0]
    assert_allclose(mesh.get_coordinates()[0, :, 0], [-0.5, 0.5, 2, 4])
    assert ax.get_ylim() == (9, 13)
    assert mesh.get_clim() == (-4, 4)
    assert_allclose(mesh.to_rgba(mesh.get_array())[1, 1], to_rgba(GREY))
    assert mesh.colorbar.ax.get_ylabel() == r"\$5 or \$6"
    ax.figure.canvas.draw()


def test_a_map_without_positions_reads_like_an_image():
    ax = field(np.ma.masked_equal([[20, 21], [-999, 25]], -999))
    assert ax.yaxis_inverted()
    assert ax.collections[0].get_clim() == (20, 25)


def test_a_curve_shades_its_gaps():
    own = plt.subplots()[1]
    assert field([np.nan, 1, 2, np.nan, np.nan, 3], ax=own) is own
    (shade,) = own.collections
    spans = [tuple(path.get_extents().intervalx) for path in shade.get_paths()]
    assert spans == [(-0.5, 0.5), (2.5, 4.5)]
    assert own.get_ylim()[0] > 0.5


def test_the_gallery_shows_each_mode_about_zero():
    pod = POD().fit(np.random.default_rng(0).normal(size=(6, 2, 3)))
    axes = modes(pod, 3, **MESH)
    assert axes == axes[0].figure.axes
    for ax, mode in zip(axes, pod.modes_[:3], strict=True):
        assert_array_equal(ax.collections[0].get_array(), mode)
        assert ax.collections[0].get_clim() == (-abs(mode).max(), abs(mode).max())
    assert len(modes(pod, ax=plt.subplots(1, 2)[1])) == 2
    with pytest.raises(ValueError, match="has 5 modes"):
        modes(pod, 6)


def test_a_reconstruction_shares_its_scale_with_the_field():
    meshes = [ax.collections[0] for ax in reconstruction(MAP, MAP + 1)]
    assert [mesh.get_clim() for mesh in meshes] == [(-5, 5), (-5, 5), (-1, 1)]
    assert_array_equal(meshes[2].get_array().compressed(), np.ones(5))


def test_sensors_stand_on_their_cells():
    assert sensors(MAP, [2, 3], **MESH).collections[1].get_offsets().tolist() == [
        [3, 10],
        [0, 12],
    ]
    assert sensors([5, 6, 7], [1]).collections[0].get_offsets().tolist() == [[1, 6]]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: field(np.ones((2, 2, 2))), "Pick one snapshot"),
        (lambda: field(MAP, x=[0, 1]), "x must list 3 positions"),
        (lambda: reconstruction(MAP, MAP.T), "same snapshot"),
        (lambda: reconstruction(MAP, MAP, ax=plt.subplots()[1]), "3 axes"),
        (lambda: sensors(MAP, [6]), "from 0 to 5"),
        (lambda: modes(POD()), "not fitted"),
    ],
)
def test_bad_arguments_are_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
