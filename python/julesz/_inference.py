"""The solvers of grid models, factor graphs and Gaussian models, and stereo."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    AnyArray,
    Array,
    as_image,
    converted,
    delivered,
    host_values,
    on_host,
    pixels_of,
    require_axes,
    require_shape,
)
from ._cuda import gpu_of
from ._graphs import FactorGraph, graph_parts
from ._grids import GridModel, gpu_of_grid, grid_costs
from ._sessions import Job, RunOptions

Method: TypeAlias = Literal[
    "auto", "icm", "anneal", "gibbs", "mean-field", "bp", "gbp", "trws", "expansion", "swap", "cut", "exact"
]


class TracePoint(NamedTuple):
    """The least energy after some time."""

    seconds: float
    energy: float
    lower_bound: float | None


@dataclass(frozen=True, eq=False)
class SolveSummary:
    """How a search went.

    Attributes:
        method: The one that ran; never "auto".
        energy: Of the labels. Infinite if they are forbidden.
        gap: (energy - lower_bound) / |lower_bound|.
        log_z: The negative of the method's free energy.
        converged: False if it ran out of iterations or time first.
    """

    method: str
    energy: float
    lower_bound: float | None
    gap: float | None
    log_z: float | None
    converged: bool
    iterations: int
    seconds: float
    device: str
    trace: list[TracePoint] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Solution(SolveSummary):
    """The result of `solve`.

    Attributes:
        labels: The best labelling found, or each marginal's maximum: (height, width), or one for each variable.
        marginals: (height, width, labels), or (variables, most labels) padded with zeros. None for MAP.
    """

    labels: Array
    marginals: Array | None


@dataclass(frozen=True, eq=False)
class Disparities:
    """The result of `stereo`, for each pixel of the left picture.

    Attributes:
        values: In pixels, with fractions.
        occluded: True where the two views disagree, so that the value was filled in from the background beside it.
    """

    values: Array
    occluded: Array
    summary: SolveSummary


@dataclass(frozen=True, eq=False)
class GaussianSolution:
    """The result of `solve_gaussian`.

    Attributes:
        means: Once converged, they solve a @ x = b.
        variances: Exact on trees.
        residual: The largest |a @ x - b| over the largest |b|.
    """

    means: NDArray[np.float64]
    variances: NDArray[np.float64]
    residual: float
    converged: bool
    iterations: int
    seconds: float


def _summary_fields(summary: dict[str, Any], device: str) -> dict[str, Any]:
    return summary | {"device": device, "trace": [TracePoint(*point) for point in summary["trace"]]}


def _job_for(model: GridModel | FactorGraph, run: RunOptions) -> Job:
    if not isinstance(model, GridModel | FactorGraph):
        raise TypeError(f"the model must be a GridModel or a FactorGraph, not {type(model).__name__}")
    return Job(gpu_of_grid(model), **run) if isinstance(model, GridModel) else _host_job(run)


def _host_job(run: RunOptions) -> Job:
    """For a solver that runs on the host anyway, "auto" need not wake a GPU."""
    return Job(**(run | {"device": "cpu"} if run.get("device", "auto") == "auto" else run))


def _parts_and_shape(job: Job, model: GridModel | FactorGraph) -> tuple[Any, tuple[int, ...]]:
    """The model for the engine, and the shape of its labellings."""
    if isinstance(model, FactorGraph):
        parts = graph_parts(model)
        return parts, parts[0].shape
    costs = grid_costs(job, model)
    assert costs[0] is not None
    return costs, costs[0].shape[:2]


def _labelling(labels: AnyArray, name: str, shape: tuple[int, ...]) -> NDArray[np.int32]:
    values = host_values(labels, np.int32, name)
    require_shape(values, name, shape)
    return values


def _padded_rows(values: NDArray[Any], lengths: NDArray[np.int32]) -> NDArray[Any]:
    rows = np.zeros((len(lengths), lengths.max(initial=0)))
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = values
    return rows


def solve(
    model: GridModel | FactorGraph,
    *,
    method: Method = _core.SOLVE["method"],
    task: Literal["map", "marginals"] = _core.SOLVE["task"],
    iterations: int = _core.SOLVE["iterations"],
    gap: float | None = _core.SOLVE["gap"],
    time_limit: float = _core.SOLVE["time_limit"],
    temperature: float = _core.SOLVE["temperature"],
    tolerance: float = _core.SOLVE["tolerance"],
    schedule: Literal["sweep", "checkerboard"] = _core.SOLVE["schedule"],
    coarse_levels: int = _core.SOLVE["coarse_levels"],
    start: AnyArray | None = None,
    seed: int = _core.SOLVE["seed"],
    **run: Unpack[RunOptions],
) -> Solution:
    """The labelling of least energy, or the marginals of p = exp(-energy / temperature) / Z.

    Args:
        iterations: The most sweeps, or cycles of moves. 0 leaves it to the method.
        gap: A MAP run with a lower bound stops once `Solution.gap` is at most this.
        time_limit: In seconds; 0 sets none. A run stops after the iteration in which it passes.
        tolerance: Beliefs have converged when none moves by more than this. 0 leaves it to the method.
        schedule: The order in which BP visits a grid's sites.
        coarse_levels: Message passing on a grid starts from up to this many coarser grids.
        start: The labels that ICM, annealing, Gibbs sampling and moves start from.
        run: `device`, `threads` and the other `RunOptions`. Factor graphs are solved on the CPU.
    """
    options = {
        "method": method,
        "task": task,
        "iterations": iterations,
        "gap": gap,
        "time_limit": time_limit,
        "temperature": temperature,
        "tolerance": tolerance,
        "schedule": schedule,
        "coarse_levels": coarse_levels,
        "seed": seed,
    }
    with _job_for(model, run) as job:
        parts, shape = _parts_and_shape(job, model)
        first = None if start is None else _labelling(start, "start", shape)
        summary, labels, flat = _core.solve(job.session, parts, options, first)
        is_grid = isinstance(model, GridModel)
        marginals = None
        if task == "marginals":
            marginals = delivered(job, flat.reshape(*shape, -1)) if is_grid else _padded_rows(flat, parts[0])
        return Solution(
            **_summary_fields(summary, job.session.device if is_grid else "cpu"),
            labels=delivered(job, labels.reshape(shape)),
            marginals=marginals,
        )


def energy_of(model: GridModel | FactorGraph, labels: AnyArray, **run: Unpack[RunOptions]) -> float:
    """A labelling's energy; infinite if it is forbidden, or goes against the evidence."""
    with _job_for(model, run) as job:
        parts, shape = _parts_and_shape(job, model)
        return _core.energy_of(job.session, parts, _labelling(labels, "labels", shape))


def solve_gaussian(
    a: Any,
    b: AnyArray,
    *,
    iterations: int = _core.GAUSSIAN["iterations"],
    tolerance: float = _core.GAUSSIAN["tolerance"],
    **run: Unpack[RunOptions],
) -> GaussianSolution:
    """Belief propagation on the CPU, for p(x) proportional to exp(-x'ax / 2 + b'x).

    It converges if `a` is diagonally dominant, or is positive definite and has no loops.

    Args:
        a: Symmetric with a positive diagonal: an array, or a SciPy sparse matrix.
        tolerance: Of the residual, and of the relative change in every variance.
        run: `threads` and the other `RunOptions`.
    """
    linear = host_values(b, np.float64, "b")
    require_axes(linear, "b", "variables")
    is_sparse = hasattr(a, "tocoo")
    matrix: Any = a.tocoo() if is_sparse else on_host(a, "a")
    require_shape(matrix, "a", 2 * linear.shape)
    rows, columns = (matrix.row, matrix.col) if is_sparse else np.nonzero(matrix)
    values = host_values(matrix.data if is_sparse else matrix[rows, columns], np.float64, "a")
    places = converted(rows, np.int32, "a's rows"), converted(columns, np.int32, "a's columns")
    with _host_job(run) as job:
        options = {"iterations": iterations, "tolerance": tolerance}
        return GaussianSolution(**_core.solve_gaussian(job.session, *places, values, linear, options))


def stereo(
    left: AnyArray,
    right: AnyArray,
    *,
    labels: int = _core.STEREO["labels"],
    min_disparity: int = _core.STEREO["min_disparity"],
    smoothness: float = _core.STEREO["smoothness"],
    method: Method = _core.STEREO["method"],
    iterations: int = _core.STEREO["iterations"],
    seed: int = _core.STEREO["seed"],
    **run: Unpack[RunOptions],
) -> Disparities:
    """The disparities of a rectified pair of images: the left (y, x) matches the right (y, x - d).

    Args:
        labels: How many disparities are tried, from `min_disparity` up.
        smoothness: Scales the cost of a change in disparity. At 0 each pixel takes its own best match.
        iterations: For each view.
        run: `device`, `threads` and the other `RunOptions`.
    """
    views = as_image(pixels_of(left, "left"), "left"), as_image(pixels_of(right, "right"), "right")
    options = {
        "labels": labels,
        "min_disparity": min_disparity,
        "smoothness": smoothness,
        "method": method,
        "iterations": iterations,
        "seed": seed,
    }
    with Job(gpu_of(left, right), **run) as job:
        summary, values, occluded = _core.match_stereo(job.session, *views, options)
        shape = views[0].shape[:2]
        return Disparities(
            delivered(job, values.reshape(shape)),
            delivered(job, occluded.view(np.bool_).reshape(shape)),
            SolveSummary(**_summary_fields(summary, job.session.device)),
        )
