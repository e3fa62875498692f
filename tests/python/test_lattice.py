import itertools
import json
import pickle

import julesz
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def ising_energy(spins, field=0):
    """For each site of the tori in the last two axes."""
    return -(spins * (np.roll(spins, 1, -1) + np.roll(spins, 1, -2) + field)).mean((-2, -1))


@pytest.mark.parametrize("sampler", ["gibbs", "sw"])
def test_estimates_match_enumeration(sampler):
    energies = ising_energy(np.reshape(list(itertools.product([-1, 1], repeat=12)), (-1, 3, 4)))
    run = julesz.lattice((3, 4), beta=np.array([0.2, 0.4]), sampler=sampler, replicas=2)
    for beta, summary in zip([0.2, 0.4], run.summaries, strict=True):
        exact = np.average(energies, weights=np.exp(-beta * 12 * energies))
        assert summary.exact.energy == pytest.approx(exact)
        assert summary.energy.standard_error < 0.02
        assert summary.energy.mean == pytest.approx(exact, abs=4 * summary.energy.standard_error)


def test_the_series_ends_with_the_last_states():
    run = julesz.lattice((6, 10), beta=[0.1, "critical"], field=0.25, replicas=3, sweeps=20, measure_every=5)
    spins = 1 - 2 * run.labels.astype(int)
    assert run.energies.shape == (4, 6)
    assert_allclose(run.energies[-1], ising_energy(spins, field=0.25))
    assert_allclose(run.magnetisations[-1], spins.mean((1, 2)))


def test_a_pickled_run_resumes_as_if_it_had_never_stopped():
    options = {"model": "potts", "q": 5, "burn_in": 3, "seed": 2}
    resumed = pickle.loads(pickle.dumps(julesz.lattice(9, sweeps=10, **options))).resume(15)
    whole = julesz.lattice(9, sweeps=25, **options)
    assert_array_equal(resumed.labels, whole.labels)
    assert_array_equal(resumed.energies, whole.energies)


def test_a_run_starts_from_given_labels(rng):
    start = rng.integers(3, size=(2, 5, 7))
    assert_array_equal(julesz.lattice((5, 7), model="potts", replicas=2, sweeps=0, start=start).labels, start)
    run = julesz.lattice((5, 7), model="potts", replicas=2, sweeps=0, start=start[1])
    assert_array_equal(run.labels, start[[1, 1]])
    assert_array_equal(start[1].ravel()[run.clusters(1)], start[1])


def test_the_defaults_are_the_commands(python):
    arguments = ["lattice", "--model", "potts", "--size", "8", "--json"]
    report = json.loads(python("import _julesz_command; _julesz_command.main()", *arguments).stdout)
    [summary] = julesz.lattice(8, model="potts").summaries
    assert summary.beta == pytest.approx(np.log(1 + np.sqrt(3)))
    assert vars(summary.energy) == report["energy"]


@pytest.mark.parametrize("edges", ["open", "periodic"])
def test_components_match_scipy(rng, edges):
    right, down = rng.random((2, 13, 41)) < 0.45
    labels = julesz.label_components(right * julesz.BOND_RIGHT + down * julesz.BOND_DOWN, edges=edges)
    if edges == "open":
        right[:, -1] = down[-1] = False
    sites = np.arange(13 * 41).reshape(13, 41)
    ends = np.r_[sites[right], sites[down]], np.r_[np.roll(sites, -1, 1)[right], np.roll(sites, -1, 0)[down]]
    _, components = connected_components(coo_array((np.ones(len(ends[0])), ends), shape=(sites.size, sites.size)))
    assert_array_equal(labels.ravel(), np.unique(components, return_index=True)[1][components])
