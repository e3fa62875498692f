"""Ising and Potts models, and connected components."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import AnyArray, Array, converted, empty, height_and_width, host_values, on_host, require_axes
from ._cuda import gpu_of
from ._errors import InvalidArgumentError
from ._sessions import Job, RunOptions

SpinModel: TypeAlias = Literal["ising", "potts"]
Edges: TypeAlias = Literal["periodic", "open"]
Beta: TypeAlias = float | Literal["critical"]

BOND_RIGHT: int = _core.BOND_RIGHT
BOND_DOWN: int = _core.BOND_DOWN

_DEFAULT = _core.LATTICE


@dataclass(frozen=True)
class Estimate:
    """Whatever the measurements cannot give is NaN.

    Attributes:
        standard_error: Allows for autocorrelation, and for replicas that disagree.
        autocorrelation_time: Integrated, in sweeps.
    """

    mean: float
    standard_error: float
    autocorrelation_time: float


@dataclass(frozen=True)
class ExactValues:
    """What theory gives for two states and no field, for each site.

    Attributes:
        finite_size: Whether the energy and specific heat are this very torus's, or the infinite lattice's.
        magnetisation: Always the infinite lattice's.
    """

    finite_size: bool
    energy: float | None
    specific_heat: float | None
    magnetisation: float | None


@dataclass(frozen=True)
class LatticeSummary:
    """The estimates for each site at one temperature, with the replicas pooled.

    Attributes:
        measurements: Of each replica.
        magnetisation: Of its absolute value.
        warning: Why the run is too short to trust, or empty.
    """

    beta: float
    measurements: int
    energy: Estimate
    magnetisation: Estimate
    specific_heat: Estimate
    susceptibility: Estimate
    binder_cumulant: Estimate
    exact: ExactValues | None
    warning: str


@dataclass(frozen=True, eq=False)
class LatticeRun:
    """A finished run. Lattice i has `betas[i // replicas]`. It can be pickled, and resumed on any device.

    Attributes:
        options: Its settings, with every default filled in.
        device: Where it last ran.
    """

    options: dict[str, Any]
    device: str
    _state: dict[str, Any] = field(repr=False)

    @cached_property
    def summaries(self) -> list[LatticeSummary]:
        """One for each beta."""
        summaries = []
        for fields in _core.summarise(self.options, self._state):
            fields |= {name: Estimate(**values) for name, values in fields.pop("estimates").items()}
            fields["exact"] = fields["exact"] and ExactValues(**fields["exact"])
            summaries.append(LatticeSummary(**fields))
        return summaries

    @cached_property
    def labels(self) -> NDArray[np.uint8]:
        """The last states, as (lattices, height, width). Ising's spin is 1 - 2 * label."""
        return _core.read_labels(self.options, self._state).reshape(-1, *self._shape)

    @property
    def energies(self) -> NDArray[np.float64]:
        """For each site, as (measurements, lattices)."""
        return self._series[..., 0]

    @property
    def magnetisations(self) -> NDArray[np.float64]:
        """As (measurements, lattices). Ising's keep their signs."""
        return self._series[..., 1]

    def resume(self, sweeps: int, **run: Unpack[RunOptions]) -> LatticeRun:
        """The run after `sweeps` more: the same as if it had never stopped."""
        if sweeps < 0:
            raise InvalidArgumentError(f"sweeps cannot be {sweeps}")
        return _advance(
            self.options | {"sweeps": operator.index(self.options["sweeps"]) + operator.index(sweeps)},
            self._state,
            None,
            run,
        )

    def clusters(self, lattice: int = 0, **run: Unpack[RunOptions]) -> NDArray[np.uint32]:
        """Those that Swendsen-Wang would next draw on one lattice, labelled as by `label_components`."""
        with Job(**run) as job:
            return _core.find_clusters(job.session, self.options, self._state, lattice).reshape(self._shape)

    @property
    def _shape(self) -> tuple[int, int]:
        return self.options["height"], self.options["width"]

    @property
    def _series(self) -> NDArray[np.float64]:
        series: NDArray[np.float64] = self._state["series"].view()
        series.flags.writeable = False
        return series.reshape(-1, len(self.options["betas"]) * self.options["replicas"], 2)


def _advance(options: dict[str, Any], state: dict[str, Any], start: NDArray[Any] | None, run: RunOptions) -> LatticeRun:
    with Job(**run) as job:
        return LatticeRun(options, job.session.device, _core.advance(job.session, options, state, start))


def _count_states(model: SpinModel, q: int | None) -> int:
    return q if q is not None else _core.USUAL_POTTS_STATES if model == "potts" else _DEFAULT["q"]


def critical_beta(
    model: SpinModel = _DEFAULT["model"], *, q: int | None = None, coupling: float = _DEFAULT["coupling"]
) -> float:
    """Where the infinite lattice orders without a field; NaN if it never does."""
    return _core.critical_beta(model, _count_states(model, q), coupling)


def lattice(
    shape: int | tuple[int, int],
    *,
    model: SpinModel = _DEFAULT["model"],
    q: int | None = None,
    beta: Beta | Sequence[Beta] | NDArray[Any] = "critical",
    coupling: float = _DEFAULT["coupling"],
    field: float = _DEFAULT["field"],
    edges: Edges = _DEFAULT["edges"],
    sampler: Literal["gibbs", "sw"] = _DEFAULT["sampler"],
    replicas: int = _DEFAULT["replicas"],
    sweeps: int = _core.USUAL_SWEEPS,
    burn_in: int | None = None,
    measure_every: int = _DEFAULT["measure_every"],
    start: Literal["ordered", "up", "random"] | AnyArray = _DEFAULT["start"],
    seed: int = _DEFAULT["seed"],
    **run: Unpack[RunOptions],
) -> LatticeRun:
    """Samples and measures the Ising or the Potts model. A seed gives the same states on every device.

    Args:
        shape: (height, width), or the side of a square.
        q: The Potts model's states; by default 3.
        beta: One inverse temperature, or several.
        sampler: Checkerboard heat bath, or Swendsen-Wang.
        replicas: Independent lattices at each beta.
        sweeps: After the burn-in, which by default is a tenth as long.
        measure_every: In sweeps; 0 measures nothing.
        start: A name, or labels of the shape (height, width) or (lattices, height, width).
        run: `device`, `threads` and the other `RunOptions`.
    """
    height, width = height_and_width(shape)
    betas = np.ravel(np.asarray(beta, object)).tolist()
    if "critical" in betas:
        critical = critical_beta(model, q=q, coupling=coupling)
        if np.isnan(critical):
            raise InvalidArgumentError("this model has no critical point, so beta must be a number")
        betas = [critical if one == "critical" else one for one in betas]
    labels = None if isinstance(start, str) else host_values(start, np.uint8, "start")
    if labels is not None and labels.shape not in (shapes := [(height, width), (len(betas) * replicas, height, width)]):
        raise InvalidArgumentError(f"start must have the shape {shapes[0]} or {shapes[1]}, not {labels.shape}")
    options = {
        "model": model,
        "q": _count_states(model, q),
        "height": height,
        "width": width,
        "betas": betas,
        "coupling": coupling,
        "field": field,
        "edges": edges,
        "sampler": sampler,
        "replicas": replicas,
        "sweeps": sweeps,
        "burn_in": _core.usual_burn_in(sweeps) if burn_in is None else burn_in,
        "measure_every": measure_every,
        "start": start if labels is None else _DEFAULT["start"],
        "seed": seed,
    }
    return _advance(options, {}, labels, run)


def label_components(bonds: AnyArray, *, edges: Edges, **run: Unpack[RunOptions]) -> Array:
    """Labels each site of a grid with the least index, y * width + x, among the sites that bonds join it to.

    Args:
        bonds: (height, width). Each site has the sum of its bonds: `BOND_RIGHT` and `BOND_DOWN`.
        edges: Whether bonds may cross to the opposite side.
        run: `device`, `threads` and the other `RunOptions`.

    Returns:
        uint32, of the same shape.
    """
    given = on_host(bonds, "bonds")
    require_axes(given, "bonds", "height", "width")
    flags = converted(given, np.uint8, "bonds")
    if given.dtype.kind == "b" or flags.max(initial=0) > BOND_RIGHT + BOND_DOWN:
        raise InvalidArgumentError("bonds must hold sums of BOND_RIGHT and BOND_DOWN; they are not a mask or an image")
    with Job(gpu_of(bonds), **run) as job:
        labels = empty(job, flags.shape, np.uint32)
        _core.label_components(job.session, flags, edges, labels)
        return labels
