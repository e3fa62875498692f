import itertools
import typing

import julesz
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse


def grid_energy(model, x):
    pair = model.pairwise
    return (
        np.take_along_axis(model.unary, x[..., None], 2).sum()
        + (model.weight_right * pair[x[:, :-1], x[:, 1:]]).sum()
        + (model.weight_down * pair[x[:-1], x[1:]]).sum()
        + (model.weight_down_right * pair[x[:-1, :-1], x[1:, 1:]]).sum()
        + (model.weight_down_left * pair[x[:-1, 1:], x[1:, :-1]]).sum()
    )


@pytest.mark.parametrize("dtype", ["i8", "u1", "f8"])
def test_a_grid_matches_enumeration(rng, dtype):
    shapes = [(2, 3, 3), (3, 3), (2, 2), (1, 3), (1, 2), (1, 2)]
    model = julesz.GridModel(*(rng.integers(1, 9, size=shape).astype(dtype) for shape in shapes))
    labellings = np.reshape(list(itertools.product(range(3), repeat=6)), (-1, 2, 3))
    energies = np.array([grid_energy(model, labels) for labels in labellings], float)
    best = julesz.solve(model)
    assert best.energy == grid_energy(model, best.labels) == energies.min()
    assert best.marginals is None
    assert julesz.energy_of(model, labellings[500]) == energies[500]
    assert julesz.energy_of(julesz.to_factor_graph(model), labellings[500].ravel()) == energies[500]
    weights = np.exp(-energies / 10)
    soft = julesz.solve(model, task="marginals", method="exact", temperature=10)
    assert soft.log_z == pytest.approx(np.log(weights.sum()))
    assert_allclose(soft.marginals, np.average(np.eye(3)[labellings], 0, weights), rtol=1e-5)


@pytest.mark.parametrize("method", typing.get_args(typing.get_type_hints(julesz.solve)["method"]))
def test_each_method_cleans_a_picture(method):
    clean = np.broadcast_to(np.arange(8) >= 4, (6, 8)).astype(int)
    unary = 10 * (1 - np.eye(2, dtype=int))[clean]
    unary[2, 1] = [1, 0]
    solution = julesz.solve(julesz.GridModel(unary, julesz.potts_costs(2, 2)), method=method)
    assert_array_equal(solution.labels, clean)
    assert solution.energy == solution.trace[-1].energy == 1 + 6 * 2


def test_a_search_begins_at_its_start():
    model = julesz.GridModel(np.zeros((4, 4, 3)), julesz.potts_costs(3, 1))
    assert (julesz.solve(model, method="icm", start=np.full((4, 4), 2)).labels == 2).all()


def test_pairwise_tables():
    distances = np.abs(np.subtract.outer(range(5), range(5)))
    assert_array_equal(julesz.truncated_linear_costs(5, 2, 5), np.minimum(2 * distances, 5).astype("i4"), strict=True)
    assert_array_equal(julesz.truncated_quadratic_costs(5, 0.5, np.inf), 0.5 * distances**2)


def test_a_graph_with_evidence_survives_its_files(rng, tmp_path):
    pair, triple = rng.random((3, 2)), rng.random((2, 3, 4))
    graph = julesz.FactorGraph([2, 3, 4], [julesz.Factor((1, 0), pair), ((0, 1, 2), triple)], evidence={2: 1})
    julesz.write_uai(tmp_path / "model.uai", graph, evidence=tmp_path / "model.evid")
    read = julesz.read_uai(tmp_path / "model.uai", evidence=tmp_path / "model.evid")
    assert_allclose(read.factors[0].costs, pair)
    solution = julesz.solve(read, task="marginals")
    joint = np.exp(-pair.T - triple[..., 1])
    assert solution.log_z == pytest.approx(np.log(joint.sum()))
    joint /= joint.sum()
    assert_allclose(solution.marginals, [[*joint.sum(1), 0, 0], [*joint.sum(0), 0], [0, 1, 0, 0]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.dia_matrix])
def test_gaussian_bp_is_exact_on_a_chain(rng, form):
    a, b = 3 * np.eye(9) - np.eye(9, k=1) - np.eye(9, k=-1), rng.normal(size=9)
    solution = julesz.solve_gaussian(form(a), b)
    assert solution.converged
    assert_allclose(solution.means, np.linalg.solve(a, b), atol=1e-8)
    assert_allclose(solution.variances, np.linalg.inv(a).diagonal())


def test_stereo_finds_a_shift(rng):
    scene = rng.random((24, 70, 3))
    found = julesz.stereo(scene[:, :64], scene[:, 5:69], labels=8, min_disparity=2)
    assert_allclose(found.values[:, 8:], 5, atol=0.5)
    assert found.occluded.dtype == bool
    assert not found.occluded[:, 8:-4].any()
    assert found.summary.method == "trws"
