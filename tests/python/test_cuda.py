"""CUDA arrays give the results that the CPU gives for the same values."""

import gc
import pickle
import tracemalloc

import julesz
import numpy as np
import pytest
from conftest import GPUS
from cuda_producer import BFLOAT, OnGpu, current_gpu, from_gpu
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.gpu

VIEWS = {
    "dense": lambda array: array,
    "transposed": lambda array: array.T,
    "reversed and stepped": lambda array: array[::-1, ::2],
    "unaligned": lambda array: array.ravel()[1:33].reshape(4, 8),
    "repeated": lambda array: np.broadcast_to(array[1], (5, 8)),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("dtype", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"])
def test_points_of_any_type_and_stride(rng, dtype, view):
    kind = np.dtype(dtype).kind
    values = (rng.integers(2 if kind == "b" else 100, size=(6, 8)) - (50.25 if kind in "if" else 0)).astype(dtype)
    expected = view(values).astype(np.float32)
    assert_array_equal(from_gpu(julesz.read_points(OnGpu(values, view), np.arange(len(expected)))), expected)
    # Centres come to the host, by another path.
    labels = julesz.assign(expected, OnGpu(values, view)).labels
    assert_array_equal(expected[labels], expected)


def test_bfloat16(blobs):
    halves = (blobs[0].view(np.uint32) >> 16).astype(np.uint16)
    expected = (halves.astype(np.uint32) << 16).view(np.float32)
    assert_array_equal(from_gpu(julesz.read_points(OnGpu(halves, code=BFLOAT), range(300))), expected)
    assert_array_equal(julesz.assign(expected, OnGpu(halves, code=BFLOAT)).labels, range(300))


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("view", [lambda a: a, lambda a: a.ravel()[1:-7].reshape(-1, 8)], ids=["aligned", "unaligned"])
def test_kmeans(blobs, dtype, view):
    points = (blobs[0] + 10).astype(dtype)
    result, expected = julesz.kmeans(OnGpu(points, view), 3), julesz.kmeans(view(points), 3, device="cpu")
    assert result.device == "cuda:0"
    assert_array_equal(from_gpu(result.labels), expected.labels)
    assert_array_equal(from_gpu(result.centres), expected.centres)


def test_points_come_in_parts_under_a_memory_limit(rng):
    points, centres = rng.normal(size=(20_001, 7)).astype(np.float32), rng.normal(size=(3, 7))
    labels = julesz.assign(OnGpu(points), centres, memory_limit=600_000).labels
    assert_array_equal(from_gpu(labels), julesz.assign(points, centres, device="cpu").labels)


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_points_do_not_visit_the_host(dtype):
    points = OnGpu(np.ones((2048, 64), dtype))
    tracemalloc.start()
    julesz.read_points(points, [0])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < points.view.nbytes / 4


@pytest.mark.parametrize(
    ("bad", "message"), [(np.nan, "row 7, column 2 .* NaN"), (-np.inf, "is -inf"), (1e300, "1e\\+300")]
)
def test_bad_points_are_named(blobs, bad, message):
    points = blobs[0].astype(np.float64)
    points[7, 2] = bad
    with pytest.raises(ValueError, match=message):
        julesz.kmeans(OnGpu(points), 3)


def test_rounding_that_loses_the_points_is_refused(blobs):
    with pytest.raises(ValueError, match="subtract each column's mean"):
        julesz.kmeans(OnGpu(blobs[0].astype(np.float64) + 1e9), 3)


def test_a_fitted_estimator_can_be_pickled(blobs):
    fitted = julesz.KMeans(3, random_state=0).fit(OnGpu(blobs[0]))
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).labels_, fitted.labels_.numpy())


@pytest.mark.parametrize("as_float", [False, True])
def test_texture(exemplar, as_float):
    image = exemplar[:16, :16] / 255 if as_float else exemplar[:16, :16]
    texture = julesz.synthesize(OnGpu(image), (9, 14))
    julesz.release_memory()
    gc.collect()
    assert_array_equal(from_gpu(texture), julesz.synthesize(image, (9, 14), device="cpu"))


def test_material_and_its_further_map(exemplar):
    colour, height = exemplar[:16, :16], exemplar[:16, :16, 0] * -3.0
    made = julesz.synthesize_material({"colour": colour, "height": OnGpu(height)}, (9, 14), sources=True)
    expected = julesz.synthesize_material({"colour": colour, "height": height}, (9, 14), sources=True, device="cpu")
    assert made.device == "cuda:0"
    assert_array_equal(from_gpu(made.sources), expected.sources)
    assert_array_equal(from_gpu(made.maps["colour"]), expected.maps["colour"])
    assert_array_equal(from_gpu(made.maps["height"]), expected.maps["height"])
    later = from_gpu(julesz.remap(made.sources, height))
    assert_array_equal(later, julesz.remap(expected.sources, height, device="cpu"))


def test_inpainting(exemplar):
    image, hole = exemplar[:16, :24, 0] / 7, np.zeros((16, 24), bool)
    hole[6:9, 18:21] = True
    filled = from_gpu(julesz.inpaint(OnGpu(image), OnGpu(hole)))
    assert_array_equal(filled, julesz.inpaint(image, hole, device="cpu"), strict=True)


@pytest.mark.parametrize("method", ["trws", "exact", "expansion"])
@pytest.mark.parametrize("dtype", ["i4", "i8", "f8"])
def test_grid(rng, method, dtype):
    unary, right = rng.integers(20, size=(3, 4, 5)).astype(dtype), rng.integers(3, size=(4, 4)).astype(dtype)
    pairwise = julesz.potts_costs(3, 4)
    model = julesz.GridModel(OnGpu(unary, lambda array: array.transpose(1, 2, 0)), OnGpu(pairwise), OnGpu(right))
    solution = julesz.solve(model, method=method)
    expected = julesz.solve(julesz.GridModel(unary.transpose(1, 2, 0), pairwise, right), method=method, device="cpu")
    assert_array_equal(from_gpu(solution.labels), expected.labels)
    assert julesz.energy_of(model, solution.labels) == expected.energy


def test_costs_that_overflow_are_refused():
    with pytest.raises(ValueError, match="unary holds 4294967297"):
        julesz.solve(julesz.GridModel(OnGpu(np.full((2, 2, 2), 2**32 + 1)), np.eye(2, dtype=int)))


def test_components_and_stereo(rng):
    bonds = rng.integers(4, size=(9, 37), dtype=np.uint8)
    expected = julesz.label_components(bonds, edges="open", device="cpu")
    assert_array_equal(from_gpu(julesz.label_components(OnGpu(bonds), edges="open")), expected)
    left = rng.integers(256, size=(12, 24), dtype=np.uint8)
    right = np.roll(left, -2, axis=1)
    found, expected = julesz.stereo(OnGpu(left), right, labels=4), julesz.stereo(left, right, labels=4, device="cpu")
    assert_array_equal(from_gpu(found.values), expected.values)
    assert_array_equal(from_gpu(found.occluded), expected.occluded)


def test_estimator(blobs):
    expected = julesz.KMeans(3, random_state=1, device="cpu").fit(blobs[0])
    fitted = julesz.KMeans(3, random_state=1).fit(OnGpu(blobs[0]))
    assert fitted.n_features_in_ == 8
    assert_array_equal(fitted.cluster_centers_, expected.cluster_centers_)
    assert_array_equal(from_gpu(fitted.predict(OnGpu(blobs[0]))), expected.labels_)


def test_a_result_comes_to_the_host_only_when_asked(blobs):
    rows = julesz.read_points(OnGpu(blobs[0]), [3, 1])
    assert (rows.shape, rows.dtype) == ((2, 8), np.float32)
    assert_array_equal(rows.numpy(), blobs[0][[3, 1]])
    assert_array_equal(np.from_dlpack(rows, device="cpu"), blobs[0][[3, 1]])
    assert julesz.read_points(rows, []).numpy().shape == (0, 8)
    with pytest.raises(TypeError, match="numpy"):
        np.asarray(rows)
    with pytest.raises(ValueError, match="is on cuda:0"):
        julesz.kmeans(rows, 1, device="cpu")


def test_numpy_arrays_come_back_from_a_gpu(blobs):
    result = julesz.kmeans(blobs[0], 3, device="cuda")
    assert result.device == "cuda:0"
    assert_array_equal(result.centres, julesz.kmeans(blobs[0], 3, device="cpu").centres)


@pytest.mark.skipif(len(GPUS) < 2, reason="needs two GPUs")
def test_a_job_leaves_the_current_gpu_alone(blobs):
    assert julesz.kmeans(blobs[0], 3, device="cuda:1").device == "cuda:1"
    julesz.devices()
    assert current_gpu() == 0
    with pytest.raises(ValueError, match="one GPU"):
        julesz.stereo(OnGpu(np.eye(8)), OnGpu(np.eye(8), gpu=1))


@pytest.mark.skipif(len(GPUS) < 2, reason="needs two GPUs")
def test_a_job_follows_its_arrays(blobs):
    points = OnGpu(blobs[0], gpu=1)
    if points.gpu_by_the_runtime() != 1:
        pytest.skip("the GPUs share one memory")
    assert julesz.kmeans(points, 3).labels.__dlpack_device__() == (2, 1)


def test_a_bad_value_in_a_large_host_matrix_is_named():
    points = np.zeros((1 << 15, 16), np.float32)
    points[-1, 3] = np.nan
    with pytest.raises(ValueError, match="row 32767, column 3"):
        julesz.kmeans(points, 2, device="cuda")


def test_a_forked_child_leaves_the_gpu_alone(python):
    python("""
import os, julesz
assert julesz.kmeans([[0], [1]], 2).device == "cuda:0"
if os.fork() == 0:
    try:
        julesz.kmeans([[0], [1]], 2, device="cuda")
    except julesz.DeviceError as error:
        os._exit("spawn" not in str(error) or julesz.kmeans([[0], [1]], 2).device != "cpu")
    os._exit(1)
assert os.wait()[1] == 0
""")


def test_torch(exemplar, blobs):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    with torch.cuda.stream(torch.cuda.Stream()):
        columns = torch.from_numpy(blobs[0].T.copy()).cuda()
        torch.cuda._sleep(100_000_000)
        labels = torch.from_dlpack(julesz.kmeans((columns * 2).T, 3).labels)
        assert labels.is_cuda
        assert_array_equal(labels.cpu(), julesz.kmeans(blobs[0] * 2, 3, device="cpu").labels)
    texture = torch.from_dlpack(julesz.synthesize(torch.from_numpy(exemplar).cuda(), 64))
    assert_array_equal(texture.cpu(), julesz.synthesize(torch.from_numpy(exemplar), 64, device="cpu"))


def test_cupy(exemplar, blobs):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        labels = cupy.from_dlpack(julesz.kmeans(cupy.asarray(blobs[0]) * 2, 3).labels)
        assert_array_equal(labels.get(), julesz.kmeans(blobs[0] * 2, 3, device="cpu").labels)
    texture = cupy.from_dlpack(julesz.synthesize(cupy.asarray(exemplar), 64))
    assert_array_equal(texture.get(), julesz.synthesize(exemplar, 64, device="cpu"))
