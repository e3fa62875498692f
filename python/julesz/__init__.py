"""Statistical image models on the CPU and on CUDA: textures, lattices, Markov random fields and clusters of patches.

Functions take arrays of any stride, order and real type. If one is on a GPU, the results are `CudaArray`s there.
"""

from typing import TYPE_CHECKING

from . import _core
from ._cuda import CudaArray
from ._errors import DeviceError, Error, InvalidArgumentError, OutOfMemoryError
from ._exemplars import Rhythm
from ._graphs import Factor, FactorGraph, read_uai, to_factor_graph, write_uai
from ._grids import FORBIDDEN, GridModel, potts_costs, truncated_linear_costs, truncated_quadratic_costs
from ._inference import (
    Disparities,
    GaussianSolution,
    Solution,
    SolveSummary,
    TracePoint,
    energy_of,
    solve,
    solve_gaussian,
    stereo,
)
from ._inpainting import InpaintedMaterial, inpaint
from ._kmeans import Assignment, KMeansResult, assign, find_nearest, kmeans
from ._lattice import (
    BOND_DOWN,
    BOND_RIGHT,
    Estimate,
    ExactValues,
    LatticeRun,
    LatticeSummary,
    critical_beta,
    label_components,
    lattice,
)
from ._metamers import LevelGap, measure_gaps
from ._points import Normalisation, Patches, PatchShape, fit_whitening, read_points
from ._projection import GaussianStep, PlaneProjection, ProjectionStep, project_gaussian, project_plane
from ._pursuit import REFERENCE_LABEL, PursuitCluster, PursuitResult, Spectrum, cluster_spectra, pursue
from ._sessions import Device, RunOptions, devices, instruction_sets, release_memory
from ._synthesis import Material, StepGap, remap, synthesize, synthesize_material

__version__ = _core.VERSION

# KMeans is left out, so that `from julesz import *` works without scikit-learn.
__all__ = [
    "BOND_DOWN",
    "BOND_RIGHT",
    "FORBIDDEN",
    "REFERENCE_LABEL",
    "Assignment",
    "CudaArray",
    "Device",
    "DeviceError",
    "Disparities",
    "Error",
    "Estimate",
    "ExactValues",
    "Factor",
    "FactorGraph",
    "GaussianSolution",
    "GaussianStep",
    "GridModel",
    "InpaintedMaterial",
    "InvalidArgumentError",
    "KMeansResult",
    "LatticeRun",
    "LatticeSummary",
    "LevelGap",
    "Material",
    "Normalisation",
    "OutOfMemoryError",
    "PatchShape",
    "Patches",
    "PlaneProjection",
    "ProjectionStep",
    "PursuitCluster",
    "PursuitResult",
    "Rhythm",
    "RunOptions",
    "Solution",
    "SolveSummary",
    "Spectrum",
    "StepGap",
    "TracePoint",
    "assign",
    "cluster_spectra",
    "critical_beta",
    "devices",
    "energy_of",
    "find_nearest",
    "fit_whitening",
    "inpaint",
    "instruction_sets",
    "kmeans",
    "label_components",
    "lattice",
    "measure_gaps",
    "potts_costs",
    "project_gaussian",
    "project_plane",
    "pursue",
    "read_points",
    "read_uai",
    "release_memory",
    "remap",
    "solve",
    "solve_gaussian",
    "stereo",
    "synthesize",
    "synthesize_material",
    "to_factor_graph",
    "truncated_linear_costs",
    "truncated_quadratic_costs",
    "write_uai",
]

if TYPE_CHECKING:
    from ._estimator import KMeans as KMeans
else:

    def __getattr__(name: str) -> object:
        if name != "KMeans":
            raise AttributeError(f"module 'julesz' has no attribute {name!r}")
        from ._estimator import KMeans

        return KMeans

    def __dir__() -> list[str]:
        from importlib.util import find_spec

        return [*globals(), *(["KMeans"] if find_spec("sklearn") else [])]
