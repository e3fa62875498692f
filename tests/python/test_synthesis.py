import julesz
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image


def test_the_texture_has_the_exemplars_colour_and_stripes(exemplar):
    texture = julesz.synthesize(exemplar, shape=(40, 96))
    assert (texture.shape, texture.dtype) == ((40, 96, 3), np.uint8)
    assert_allclose(texture.mean((0, 1)), exemplar.mean((0, 1)), atol=4)
    power = (np.abs(np.fft.rfft(texture[..., 0] - texture[..., 0].mean())) ** 2).sum(0)
    assert abs(power.argmax() - 96 / 8) <= 1


@pytest.mark.parametrize(("dtype", "white", "out"), [("u2", 65535, "u2"), ("f8", 1, "f4"), ("i4", 255, "u1")])
def test_the_texture_has_the_exemplars_scale(exemplar, dtype, white, out):
    grey = (exemplar[..., 0] * (white / 255)).astype(dtype)
    texture = julesz.synthesize(grey, 48)
    assert (texture.shape, texture.dtype) == ((48, 48), np.dtype(out))
    assert texture.mean() == pytest.approx(grey.mean(), rel=0.03)


def test_python_and_the_command_give_the_same_pixels(exemplar, python, tmp_path):
    Image.fromarray(exemplar).save(tmp_path / "in.png")
    arguments = ["synth", "in.png", "-o", "out.png", "--size", "40x24", "--seed", "7", "--preset", "novel"]
    python("import _julesz_command; _julesz_command.main()", *arguments)
    texture = julesz.synthesize(exemplar, (24, 40), seed=np.int64(7), preset="novel")
    assert_array_equal(texture, Image.open(tmp_path / "out.png"))
    assert not np.array_equal(texture, julesz.synthesize(exemplar, (24, 40), preset="novel"))


@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0), (0.01, 3000), (-100, 0)])
def test_floats_keep_their_range_and_precision(exemplar, scale, offset):
    red = exemplar[..., 0].astype(float)
    texture = (julesz.synthesize(red * scale + offset, 48) - offset) / scale
    assert (texture.mean(), texture.std()) == pytest.approx((red.mean(), red.std()), abs=5)


def test_a_list_of_rows_is_one_picture(exemplar):
    for picture in (exemplar, exemplar[..., 0]):
        expected = julesz.synthesize(picture, 16)
        for same in (picture.tolist(), list(picture), [picture], (Image.fromarray(picture),)):
            assert_array_equal(julesz.synthesize(same, 16), expected, strict=True)


def test_several_exemplars_of_other_sizes_and_types(rng):
    first, second = rng.integers(60, 120, (32, 32), np.uint8), rng.uniform(60, 120, (24, 40)) / 255
    texture = julesz.synthesize([first, second], 64)
    assert texture.dtype == np.float32
    assert texture.mean() == pytest.approx(90 / 255, abs=0.02)
    made = julesz.synthesize_material([{"grey": first}, {"grey": second}], 64, sources=True)
    assert set(np.unique(made.sources[..., 2])) == {0, 8}
    is_second = julesz.remap(made.sources, [0 * first, 0 * second + 1]) > 0.5
    assert np.mean(is_second == (made.sources[..., 2] == 8)) > 0.9


def test_only_what_the_mask_marks_is_sampled(exemplar):
    mask = np.broadcast_to(np.arange(32) < 20, (32, 32))
    spoilt = np.where(mask, exemplar[..., 0], np.nan)
    for exemplars, masks in [
        (spoilt, mask),
        ([spoilt] * 2, mask * 0.1),
        ([exemplar[..., 0] + 0.0, spoilt], [None, mask]),
    ]:
        assert julesz.synthesize(exemplars, 32, mask=masks).mean() == pytest.approx(160, abs=20)


def test_a_guide_says_what_goes_where(rng):
    right = np.broadcast_to(np.arange(64) >= 32, (32, 64))
    picture = (rng.normal(70, 8, (32, 64)) + 100 * right).astype(np.uint8)
    lower = np.broadcast_to(np.arange(64)[:, None] >= 32, (64, 64))

    def rise(**options):
        texture = julesz.synthesize(picture, 64, guide=lower, guide_strength=1, **options)
        return texture[lower].mean() - texture[~lower].mean()

    assert rise() > 50
    assert rise(exemplar_guide=~right) < -50


def test_novelty_sets_how_much_is_copied(rng):
    noise = {"grey": rng.integers(256, size=(32, 32))}

    def share_that_continues(novelty):
        places = julesz.synthesize_material(noise, 64, novelty=novelty, sources=True).sources // (65536 // 32)
        return np.mean(np.all(places[:, 1:, :2] == places[:, :-1, :2] + [1, 0], axis=2))

    assert share_that_continues(0) > share_that_continues(1)


def test_uneven_lighting_is_taken_out(rng):
    lit = rng.uniform(0.8, 1, (64, 64)) * np.linspace(0.3, 1, 64)
    assert julesz.synthesize(lit, 64, even_lighting=True).std() < julesz.synthesize(lit, 64).std() * 0.7


def test_rows_are_found_and_reported(exemplar):
    stripes = {"colour": np.tile(exemplar, (2, 2, 1))}
    made = julesz.synthesize_material(stripes, 64)
    assert (made.rows[0].period, abs(made.rows[0].angle)) == pytest.approx((8, 90), abs=1)
    assert (made.strips, made.sources, made.gaps) == (1, None, [])
    assert julesz.synthesize_material(stripes, 64, find_rows=False).rows == []


def test_the_gaps_are_traced_from_coarse_to_fine(exemplar):
    made = julesz.synthesize_material({"colour": exemplar}, 32, preset="marginal", gaps=True)
    levels = [step.level for step in made.gaps]
    assert levels == sorted(levels, reverse=True)
    assert (levels[0], levels[-1]) == (made.levels - 1, 0)
    assert 0 < made.gaps[-1].gap < max(step.gap for step in made.gaps)


def test_half_the_contrast_leaves_half_the_mean_absolute_deviation(rng):
    noise, left = rng.normal(size=(128, 256)), np.broadcast_to(np.arange(256) < 128, (128, 256))
    gaps = julesz.measure_gaps(np.where(left, noise, 0), noise / 2, levels=2, mask=left)
    assert [gap.level for gap in gaps] == [0, 1]
    assert gaps[0].mean == pytest.approx(np.sqrt(2 / np.pi) / 2, abs=0.03)
    assert 0 < 10 * gaps[0].floor < gaps[0].mean < gaps[0].worst


def test_maps_stay_in_register(rng):
    # Noise, since mirrored stripes would offer nothing new.
    exemplar = rng.integers(50, 200, (32, 32, 3), np.uint8)
    red = exemplar[..., 0]
    maps = {"colour": exemplar, "height": 50 - 2.0 * red, "rough": red[..., None] * np.uint16(257)}
    made = julesz.synthesize_material(maps, (96, 160), sources=True, symmetry="mirror")
    assert [(name, one.shape[2:], one.dtype) for name, one in made.maps.items()] == [
        ("colour", (3,), np.uint8),
        ("height", (), np.float32),
        ("rough", (1,), np.uint16),
    ]
    assert_allclose(made.maps["height"], 50 - 2.0 * made.maps["colour"][..., 0], atol=2)
    assert set(np.unique(made.sources[..., 2])) == {0, 1}
    for name, picture in maps.items():
        later = julesz.remap(made.sources.astype(np.int32), picture)
        assert (later.shape, later.dtype) == (made.maps[name].shape, made.maps[name].dtype)
        assert np.corrcoef(later.ravel(), made.maps[name].ravel())[0, 1] > 0.9


def test_maps_are_matched_by_name_and_weighed(exemplar, rng):
    noise = rng.random((32, 32))

    def colour(*others, weight):
        sets = [{"colour": exemplar, "noise": noise}, *others]
        return julesz.synthesize_material(sets, 32, weights={"noise": weight}).maps["colour"]

    assert not np.array_equal(colour(weight=0), colour(weight=10))
    assert_array_equal(
        colour({"noise": noise.T, "colour": exemplar}, weight=1),
        colour({"colour": exemplar, "noise": noise.T}, weight=1),
    )


def test_signed_normals_come_out_with_unit_length(rng):
    normals = np.dstack([rng.normal(0, 0.3, (32, 32, 2)), np.ones((32, 32))])
    normals *= 0.9 / np.linalg.norm(normals, axis=2, keepdims=True)
    made = julesz.synthesize_material({"a": normals, "b": normals}, 24, kinds={"b": "plain"}, sources=True)
    for unit in (made.maps["a"], julesz.remap(made.sources, normals)):
        assert_allclose(np.linalg.norm(unit, axis=2), 1, atol=1e-5)
    for plain in (made.maps["b"], julesz.remap(made.sources, normals, kind="plain")):
        assert np.linalg.norm(plain, axis=2).mean() < 0.92


GREY = np.zeros((16, 16), np.uint8)
SOURCES = np.zeros((8, 8, 3), np.uint16)
REFUSALS = [
    (lambda: julesz.synthesize([], 8), "the exemplar is empty"),
    (lambda: julesz.synthesize([GREY, np.dstack([GREY] * 3)], 8), "exemplar 1 must have .* channels: 1, not 3"),
    (lambda: julesz.synthesize([GREY] * 2, 8, mask=[GREY]), "one item for each exemplar: 2, not 1"),
    (lambda: julesz.synthesize(GREY, 8, mask=GREY), "marks nothing"),
    (lambda: julesz.synthesize(GREY, 8, mask=GREY[1:] + 1), "mask is 16x15"),
    (lambda: julesz.synthesize(GREY, 8, exemplar_guide=GREY), "the texture has none"),
    (lambda: julesz.synthesize(GREY, 8, guide=[0, 1]), "guide must have the shape"),
    (lambda: julesz.synthesize(GREY, 8, guide=GREY, guide_strength=2), "strength"),
    (lambda: julesz.synthesize(GREY, 8, novelty=np.nan), "novelty"),
    (lambda: julesz.synthesize(GREY, 8, symmetry="round"), "symmetry must be one of 'none'"),
    (lambda: julesz.synthesize_material({}, 8), "the exemplar is empty"),
    (lambda: julesz.synthesize_material({"a": GREY, "b": np.eye(17)}, 8), "map 'b' of the exemplar must have"),
    (lambda: julesz.synthesize_material([{"a": GREY}, {"b": GREY}], 8), r"exemplar 1 must have .*\['a'\]"),
    (lambda: julesz.synthesize_material({"a": GREY}, 8, weights={"b": 1}), "weights names 'b'"),
    (lambda: julesz.synthesize_material({"a": GREY}, 8, weights={"a": -1}), "weight must be from 0"),
    (lambda: julesz.synthesize_material({"a": GREY}, 8, kinds={"a": "bump"}), "kind must be one of"),
    (lambda: julesz.synthesize_material({"a": GREY}, 8, kinds={"a": "normals"}), "three channels"),
    (lambda: julesz.measure_gaps(GREY, SOURCES), "channels"),
    (lambda: julesz.measure_gaps(GREY, GREY, levels=0), "levels"),
    (lambda: julesz.remap(SOURCES.astype(np.uint8), GREY), "16 bits"),
    (lambda: julesz.remap(SOURCES[..., :2], GREY), r"not \(8, 8, 2\)"),
    (lambda: julesz.remap(SOURCES + 0.5, GREY), "holds 0.5"),
    (lambda: julesz.remap(SOURCES, GREY), "not made from an exemplar of 16x16"),
    (lambda: julesz.remap(SOURCES + 8, GREY), "names exemplar 2"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS)
def test_bad_input_is_named(call, message):
    with pytest.raises(julesz.InvalidArgumentError, match=message):
        call()


def test_arrays_and_named_maps_are_not_confused():
    with pytest.raises(TypeError, match="synthesize_material"):
        julesz.synthesize({"a": GREY}, 8)
    with pytest.raises(TypeError, match="dict of named maps"):
        julesz.synthesize_material(GREY, 8)
    with pytest.raises(TypeError, match="weights must be a dict"):
        julesz.synthesize_material({"a": GREY}, 8, weights=[1])
