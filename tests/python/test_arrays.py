"""Any array is read as the values that it holds, or is refused."""

import tracemalloc

import julesz
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image


def unaligned(array):
    shifted = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


LAYOUTS = {
    "fortran": np.asfortranarray,
    "stepped": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "read-only": lambda array: np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape),
    "unaligned": unaligned,
    "list": np.ndarray.tolist,
    "dlpack": OnlyDLPack,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("dtype", ["?", "i1", "i4", "i8", "u1", "u2", "u8", "f2", "f4", "f8"])
def test_points(rng, dtype, layout):
    values = rng.integers(2 if dtype == "?" else 100, size=(5, 3)).astype(dtype)
    assert_array_equal(julesz.read_points(layout(values), [4, 0, 2]), values[[4, 0, 2]])


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("i8", 255), ("f4", 1), ("f8", 1)])
def test_images(exemplar, dtype, white, layout):
    image = (exemplar * (white / 255)).astype(dtype)
    patch = julesz.read_points(julesz.Patches([layout(image)], 4, stride=1), [2 * 29 + 5])
    assert_allclose(patch.reshape(4, 4, 3), exemplar[2:6, 5:9], atol=1e-3)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_float_pictures(exemplar, dtype, layout):
    heights = exemplar.astype(dtype) - 1000
    assert_array_equal(julesz.inpaint(layout(heights), layout(np.zeros((32, 32), dtype))), heights)


def test_deep_and_binary_images(exemplar):
    deep = (exemplar.astype(np.uint16) * 256 + 7).astype(">u2")
    assert_allclose(julesz.read_points(julesz.Patches(deep, 32), [0])[0], deep.ravel() / 257, rtol=1e-6)
    binary = exemplar[..., 0].T > 160
    assert_array_equal(julesz.read_points(julesz.Patches(binary, 32), [0])[0], 255 * binary.ravel())


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_read_only_matrix_is_not_copied(tmp_path, dtype):
    np.save(tmp_path / "points.npy", np.ones((4096, 256), dtype))
    points = np.load(tmp_path / "points.npy", mmap_mode="r")
    tracemalloc.start()
    julesz.kmeans(points, 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < points.nbytes / 10


@pytest.mark.parametrize(("dtype", "offset"), [(np.float64, 1.7e9), (np.int64, 17 * 10**14)])
def test_points_far_from_zero_cluster_as_if_near_it(dtype, offset):
    near = np.array([[0, 5], [2, 5], [20, 5], [22, 5]], dtype)
    far = near + np.array([offset, 0], dtype)
    found = julesz.kmeans(far, 2)
    assert found.inertia == 4
    assert sorted(found.centres.tolist()) == [[offset + 1, 5], [offset + 21, 5]]
    assert julesz.assign(far[2:3], found.centres).labels[0] == found.labels[2]
    with pytest.raises(ValueError, match="column 0 varies by only"):
        julesz.fit_whitening(far)


def test_values_that_float32_would_lose_are_refused(blobs):
    with pytest.raises(ValueError, match="scale the values up"):
        julesz.kmeans(blobs[0].astype(np.float64) * 1e-60, 3)
    unary = np.random.default_rng(0).random((5, 5, 2))
    solve_unary(unary + 100)
    with pytest.raises(ValueError, match="subtract each site's least cost"):
        solve_unary(unary + 1e7)


@pytest.mark.parametrize("mode", ["P", "CMYK"])
def test_pillow_images_are_read_as_colours(mode):
    pixels = np.random.default_rng(0).integers(256, size=(16, 16, 3), dtype=np.uint8)
    image = Image.fromarray(pixels).convert(mode)
    assert np.array_equal(julesz.synthesize(image, 8), julesz.synthesize(np.asarray(image.convert("RGB")), 8))


def test_a_nested_list_is_one_image():
    patches = julesz.Patches(np.zeros((6, 4, 3), int).tolist(), patch=2)
    assert (len(patches), patches.dimensions) == (15, 12)


def test_masks_are_never_dropped():
    masked = np.ma.masked_equal([[0.0, 1], [2, 3], [4, 5]], 3)
    for call in (lambda: julesz.kmeans(list(masked), 2), lambda: julesz.KMeans(2).fit(masked)):
        with pytest.raises(ValueError, match="masked"):
            call()


def test_a_lattice_s_series_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        julesz.lattice(4, sweeps=10).energies[0] = 1


def solve_unary(unary, pairwise=((0, 1), (1, 0)), **weights):
    return julesz.solve(julesz.GridModel(unary, pairwise, **weights))


def test_an_integer_that_forbids_still_does_so_among_floats():
    model = julesz.GridModel([[[julesz.FORBIDDEN, 5]]], [[0, 0.5], [0.5, 0]])
    assert julesz.energy_of(model, [[0]]) == np.inf


GREY = np.zeros((16, 16), np.uint8)
REFUSALS = [
    (lambda: julesz.Patches(GREY + 200.0), ValueError, "floats must lie from 0 to 1"),
    (lambda: julesz.stereo(GREY + np.nan, GREY), ValueError, "floats must lie from 0 to 1"),
    (lambda: julesz.synthesize(GREY + np.nan, 8), ValueError, "nan in row 0, column 0"),
    (lambda: julesz.synthesize(GREY + 1e300, 8), ValueError, "within 1e15"),
    (lambda: julesz.synthesize(np.full((16, 16), 300), 8), ValueError, "holds 300"),
    (lambda: julesz.synthesize(np.zeros((3, 16, 16)), 8), ValueError, "1 to 4 channels"),
    (lambda: julesz.synthesize(GREY[:0], 8), ValueError, "no pixels"),
    (lambda: julesz.synthesize(GREY[:4], 8), ValueError, "each side must be from 16"),
    (lambda: julesz.synthesize("brick.png", 8), TypeError, "real numbers"),
    (lambda: julesz.synthesize(GREY, (8, -1)), ValueError, "each side"),
    (lambda: julesz.synthesize(GREY, (8, 8, 3)), TypeError, "height, width"),
    (lambda: julesz.synthesize(GREY, 8, preset="good"), ValueError, "preset must be one of 'fast'"),
    (lambda: julesz.synthesize(GREY, 8, seed=-1), ValueError, "seed cannot be -1"),
    (lambda: julesz.synthesize(GREY, 8, seed=1.5), TypeError, "seed cannot be 1.5"),
    (lambda: julesz.synthesize(GREY, 8, seed=None), TypeError, "seed cannot be None"),
    (lambda: julesz.synthesize(GREY, 8, sed=1), TypeError, "'sed'"),
    (lambda: julesz.synthesize(GREY, 8, device="gpu"), ValueError, "unknown device"),
    (lambda: julesz.synthesize(GREY, 8, device="cuda:99"), julesz.DeviceError, "cuda:99"),
    (lambda: julesz.synthesize(GREY, 512, memory_limit=1000), MemoryError, "needs"),
    (lambda: julesz.kmeans([[1, np.nan]], 1), ValueError, "row 0, column 1"),
    (lambda: julesz.kmeans([[1e300]], 1), ValueError, "does not fit float32"),
    (lambda: julesz.kmeans([[1j]], 1), TypeError, "complex"),
    (lambda: julesz.kmeans([1, 2], 1), ValueError, "shape"),
    (lambda: julesz.kmeans(np.zeros((0, 2)), 1), ValueError, "no points"),
    (lambda: julesz.kmeans(np.zeros((2, 0)), 1), ValueError, "rows of 0"),
    (lambda: julesz.kmeans(np.ma.masked_equal(GREY, 0), 1), ValueError, "masked"),
    (lambda: julesz.kmeans(GREY, 2**40), ValueError, "k cannot be"),
    (lambda: julesz.kmeans(GREY, np.float32(2.5)), TypeError, "k cannot be"),
    (lambda: julesz.kmeans(GREY, None), TypeError, "k cannot be"),
    (lambda: julesz.assign(GREY, np.zeros((2, 8))), ValueError, "k, 16"),
    (lambda: julesz.read_points(GREY, [0.5]), ValueError, "holds 0.5"),
    (lambda: julesz.read_points(GREY, [True]), TypeError, "mask"),
    (lambda: julesz.Patches(GREY, 0), ValueError, "at least 1"),
    (lambda: solve_unary([[[2**32, 0]]]), ValueError, "4294967296, which does not fit int32"),
    (lambda: solve_unary([[[2**24 + 1, 0]]], np.eye(2)), ValueError, "would round"),
    (lambda: solve_unary([[[1e39, 0]]]), ValueError, "does not fit float32"),
    (lambda: solve_unary(np.zeros((2, 4, 2)), weight_right=np.ones((3, 2))), ValueError, r"shape \(2, 3\)"),
    (lambda: julesz.solve(GREY), TypeError, "GridModel"),
    (lambda: julesz.solve(julesz.FactorGraph([2, 3], [((0, 1), np.ones((3, 2)))])), ValueError, "factor 0"),
    (lambda: julesz.solve(julesz.FactorGraph([2], [((0, 1), np.ones((2, 2)))])), ValueError, "variable"),
    (lambda: julesz.read_uai("absent.uai"), ValueError, "absent.uai"),
    (lambda: julesz.label_components(GREY > 0, edges="open"), ValueError, "not a mask"),
    (lambda: julesz.label_components(GREY + 255, edges="open"), ValueError, "not a mask"),
    (lambda: julesz.lattice(4, beta=-1), ValueError, "beta"),
    (lambda: julesz.lattice(4, beta=[]), ValueError, "beta|temperature"),
    (lambda: julesz.lattice(4, coupling=0), ValueError, "no critical point"),
    (lambda: julesz.lattice(4, start=np.full((4, 4), -1)), ValueError, "holds -1"),
    (lambda: julesz.lattice((2, 4), start=np.zeros((4, 2))), ValueError, "start must have the shape"),
]


@pytest.mark.parametrize(("call", "kind", "message"), REFUSALS)
def test_bad_input_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
