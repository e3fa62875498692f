import julesz
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks


def test_kmeans_follows_scikit_learn_from_the_same_start(rng):
    points = rng.normal(size=(400, 5))
    result = julesz.kmeans(points, 6, start=points[:6], iterations=100)
    peer = cluster.KMeans(6, init=points[:6], tol=0).fit(points)
    assert result.converged
    assert_array_equal(result.labels, peer.labels_)
    assert_array_equal(result.counts, np.bincount(peer.labels_))
    assert_allclose(result.centres, peer.cluster_centers_, atol=1e-5)
    assert result.inertia == pytest.approx(peer.inertia_)


def test_searches_match_brute_force(rng):
    points, centres = rng.normal(size=(200, 7)), rng.normal(size=(30, 7))
    distances = cdist(points, centres)
    assert_array_equal(julesz.assign(points, centres).labels, distances.argmin(1))
    assert_array_equal(julesz.find_nearest(points, centres, 4), distances.argsort(1)[:, :4])


def test_patches_are_the_windows_of_their_images(exemplar):
    images = [exemplar, exemplar[:20, :9]]
    patches = julesz.Patches(images, 6)
    windows = [sliding_window_view(image, (6, 6, 3))[::3, ::3] for image in images]
    rows = np.concatenate([window.reshape(-1, 108) for window in windows])
    assert patches.grids == [window.shape[:2] for window in windows]
    assert len(patches) == len(rows)
    assert_array_equal(julesz.kmeans(patches, 4, batch=32).centres, julesz.kmeans(rows, 4, batch=32).centres)
    centred = julesz.read_points(patches, range(len(rows)), normalisation=julesz.Normalisation(remove_mean=True))
    assert_allclose(centred, rows - rows.mean(1, keepdims=True), atol=1e-4)


def test_a_stack_of_frames_gives_bricks(rng):
    clip = rng.integers(256, size=(4, 5, 5, 1))
    bricks = julesz.Patches(clip, 5, frames=3)
    assert_array_equal(julesz.read_points(bricks, range(len(bricks))), [clip[:3].ravel(), clip[1:].ravel()])


def test_whitened_points_have_unit_covariance(rng):
    points = rng.normal(size=(2000, 3)) @ [[3, 1, 0], [0, 2, 1], [0, 0, 1]] + 5
    whitened = julesz.read_points(points, range(2000), normalisation=julesz.fit_whitening(points))
    assert_allclose(np.cov(whitened.T), np.eye(3), atol=0.01)


def test_spectra_are_the_eigenvalues_of_each_cluster(blobs):
    points, truth = blobs
    for label, spectrum in enumerate(julesz.cluster_spectra(points, truth)):
        expected = np.linalg.eigvalsh(np.cov(points[truth == label].T, bias=True))[::-1]
        assert spectrum.label == label
        assert_allclose(spectrum.eigenvalues, expected, rtol=0.02)


def test_pursuit_tells_edges_from_noise(rng):
    is_edge = np.arange(1200) % 2 == 0
    edge = np.tile(np.repeat([60, 190], 4), 8)
    rows = np.where(is_edge[:, None], edge + rng.normal(0, 2, (1200, 64)), rng.normal(128, 30, (1200, 64)))
    result = julesz.pursue(rows, 2, candidates=32, shape=julesz.PatchShape(8))
    assert adjusted_rand_score(is_edge, result.labels) > 0.95
    edges, noise = (result.clusters[label] for label in result.labels[:2])
    assert edges.sketchability > 0.9 > 0.3 > noise.sketchability
    assert_allclose(edges.centre, edge, atol=10)
    assert result.bits_before - result.bits_after == pytest.approx(sum(found.gain for found in result.clusters))
    assert_array_equal(result.assign(rows[::-1]), result.labels[::-1])


def test_projections(rng):
    steps = julesz.project_gaussian([[1.5, 0], [0, 9]])
    assert [step.variance for step in steps] == pytest.approx([9, 1.5])
    assert steps[0].gain == pytest.approx((9 - 1 - np.log(9)) / 2)
    band = julesz.project_plane(rng.random((5000, 2)) * [1, 0.1], grid=32, bins=16, angles=4, steps=2)
    assert band.steps[0].degrees == 90
    seen = band.data > 0
    divergence = (band.data[seen] * np.log(band.data[seen] / band.steps[0].density[seen])).sum()
    assert band.steps[0].divergence == pytest.approx(divergence)


@parametrize_with_checks([julesz.KMeans()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_estimator_works_in_a_pipeline(blobs):
    points, truth = blobs
    pipeline = make_pipeline(StandardScaler(with_std=False), julesz.KMeans(3, n_init=2, random_state=0)).fit(points)
    assert adjusted_rand_score(truth, pipeline.predict(points)) == 1
    distances = cdist(points - points.mean(0), pipeline[-1].cluster_centers_)
    assert_allclose(pipeline.transform(points), distances, atol=1e-3)
    assert pipeline.score(points) == pytest.approx(-(distances.min(1) ** 2).sum(), rel=1e-5)
    assert list(pipeline.get_feature_names_out()) == ["kmeans0", "kmeans1", "kmeans2"]
