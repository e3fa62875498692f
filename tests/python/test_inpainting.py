import julesz
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

HOLE = np.zeros((64, 64), bool)
HOLE[24:36, 20:38] = True


@pytest.fixture
def stripes(exemplar):
    return np.tile(exemplar, (2, 2, 1))


@pytest.mark.parametrize(("dtype", "scale"), [("u1", 1), ("u2", 257), ("f4", -1 / 7), ("f8", 1 / 7)])
def test_stripes_cross_the_hole_and_the_rest_is_untouched(stripes, dtype, scale):
    whole = (stripes * float(scale)).astype(dtype)
    image = whole.copy()
    image[HOLE] = 0
    filled = julesz.inpaint(image, HOLE)
    assert_array_equal(filled[~HOLE], whole[~HOLE], strict=True)
    assert np.abs(filled[HOLE] / scale - stripes[HOLE]).mean() < 12
    assert not image[HOLE].any()


def test_the_hole_may_hold_anything(stripes):
    first, *others = (julesz.inpaint(np.where(HOLE, junk, stripes[..., 0]), HOLE) for junk in (0.0, np.nan, -1e308))
    assert_array_equal(others, [first] * 2)
    assert np.isfinite(first).all()


def test_a_boolean_picture_stays_one(stripes):
    bars = stripes[..., 0] > 180
    filled = julesz.inpaint(bars & ~HOLE, HOLE * 1)
    assert_array_equal(filled[~HOLE], bars[~HOLE], strict=True)
    assert np.mean(filled[HOLE] == bars[HOLE]) > 0.9


def test_named_maps_are_filled_in_register(stripes):
    height = np.where(HOLE, np.nan, stripes[..., 0] / -3)
    result = julesz.inpaint({"colour": stripes, "height": height}, HOLE, weights={"height": 2})
    assert_allclose(result.maps["height"], result.maps["colour"][..., 0] / -3, atol=1)
    assert (result.filled, round(result.rows[0].period)) == (HOLE.sum(), 8)
    assert julesz.inpaint({"colour": stripes}, HOLE, find_rows=False).rows == []


def test_the_seed_and_the_mask_choose_what_is_sampled(rng):
    # The levelling of the hole with its shore would hide a difference of brightness, but not one of contrast.
    calm = np.broadcast_to(np.arange(64)[:, None] >= 44, (64, 64))
    image = rng.normal(size=(64, 64)) * np.where(calm, 0.01, 1)
    fills = [julesz.inpaint(image, HOLE, **options)[27:33, 23:35] for options in ({}, {"seed": 1}, {"mask": calm})]
    usual, _, masked = (np.diff(fill).std() for fill in fills)
    assert masked < usual / 3
    assert not np.array_equal(fills[0], fills[1])


def test_a_tile_changes_only_its_rim(rng):
    ramp = np.linspace(0, 1, 64) + rng.normal(0, 0.01, (64, 64))
    tile = julesz.inpaint(ramp, tile=True, rim=10)
    assert_array_equal(tile[10:-10, 10:-10], ramp[10:-10, 10:-10])
    assert not np.array_equal(tile[10:-10, 9], ramp[10:-10, 9])
    assert np.abs(tile[:, 0] - tile[:, -1]).mean() < 0.2


def test_python_and_the_command_give_the_same_pixels(stripes, python, tmp_path):
    Image.fromarray(stripes).save(tmp_path / "in.png")
    Image.fromarray(HOLE).save(tmp_path / "hole.png")
    arguments = ["inpaint", "in.png", "--hole", "hole.png", "-o", "out.png", "--tile", "--seed", "7"]
    python("import _julesz_command; _julesz_command.main()", *arguments)
    assert_array_equal(julesz.inpaint(stripes, HOLE, tile=True, seed=7), Image.open(tmp_path / "out.png"))


GREY = np.zeros((64, 64))
REFUSALS = [
    (lambda: julesz.inpaint(GREY), "no hole"),
    (lambda: julesz.inpaint(GREY, HOLE[1:]), "64x63"),
    (lambda: julesz.inpaint(GREY, HOLE[0]), "hole must have the shape"),
    (lambda: julesz.inpaint(GREY, GREY + 1), "covers the whole picture"),
    (lambda: julesz.inpaint(GREY + np.nan, HOLE), "nan in row 0, column 0"),
    (lambda: julesz.inpaint(GREY, HOLE, rim=4), "only made anew for a tile"),
    (lambda: julesz.inpaint(GREY, tile=True, rim=32), "rim"),
    (lambda: julesz.inpaint(GREY, HOLE, mask=HOLE), "mask|sample"),
    (lambda: julesz.inpaint(GREY, HOLE, kinds={"a": "plain"}), "no such map"),
    (lambda: julesz.inpaint({}, HOLE), "the image is empty"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS)
def test_bad_input_is_named(call, message):
    with pytest.raises(julesz.InvalidArgumentError, match=message):
        call()
