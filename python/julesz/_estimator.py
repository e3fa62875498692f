"""K-means as a scikit-learn estimator. Only this module needs scikit-learn."""

from __future__ import annotations

from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
    from sklearn.metrics import euclidean_distances
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("julesz.KMeans needs scikit-learn 1.6 or later; julesz.kmeans does not") from error

from . import _core
from ._arrays import AnyArray, Array, on_host, refuse_masked
from ._cuda import gpu_of
from ._errors import InvalidArgumentError
from ._kmeans import Assignment, assign, kmeans


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """`kmeans` with scikit-learn's names and conventions. It takes no sparse matrices and no sample weights.

    Args:
        init: "k-means++", or a row for each centre.
        n_init: How many seeds to try. The result with the least inertia is kept.
        max_iter: The most times that the centres move.
        batch_size: If given, each iteration looks at only this many random points.
        random_state: An integer is the `seed` of `kmeans`.

    Attributes:
        cluster_centers_: Always a NumPy array.
        labels_: On the GPU, as are the results of `predict`, if the points are.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Literal["k-means++"] | AnyArray = "k-means++",
        n_init: int = 1,
        max_iter: int = _core.KMEANS["iterations"],
        batch_size: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        device: str = _core.CONTEXT["device"],
        threads: int = _core.CONTEXT["threads"],
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.random_state = random_state
        self.device = device
        self.threads = threads

    def fit(self, X: AnyArray, y: object = None) -> Self:
        """Finds the centres of the rows of `X`."""
        points = self._validated(X, reset=True)
        if isinstance(self.init, str) and self.init != "k-means++":
            raise InvalidArgumentError(f"init must be 'k-means++' or an array, not {self.init!r}")
        if not isinstance(self.n_init, Integral) or self.n_init < 1:
            raise InvalidArgumentError(f"n_init must be a whole number above 0, not {self.n_init!r}")
        if isinstance(self.n_clusters, Integral) and points.shape[0] < self.n_clusters:
            raise InvalidArgumentError(f"n_samples={points.shape[0]} should be >= n_clusters={self.n_clusters}")
        is_seed = isinstance(self.random_state, Integral)
        first_seed: Any = self.random_state if is_seed else check_random_state(self.random_state).randint(2**31)
        results = (
            kmeans(
                points,
                self.n_clusters,
                iterations=self.max_iter,
                batch=self.batch_size or _core.KMEANS["batch"],
                start=None if isinstance(self.init, str) else self.init,
                seed=int(first_seed) + attempt,
                device=self.device,
                threads=self.threads,
            )
            for attempt in range(self.n_init)
        )
        best = min(results, key=lambda result: result.inertia)
        self.cluster_centers_: NDArray[Any] = on_host(best.centres, "the centres")
        self.labels_ = best.labels
        self.inertia_ = best.inertia
        self.n_iter_ = best.iterations
        self._n_features_out = self.n_clusters
        return self

    def predict(self, X: AnyArray) -> Array:
        """Each row's nearest centre."""
        return self._assign(X).labels

    def score(self, X: AnyArray, y: object = None) -> float:
        """The negative of the inertia."""
        return -self._assign(X).inertia

    def transform(self, X: AnyArray) -> NDArray[Any]:
        """Each row's distances to the centres, which scikit-learn computes on the host."""
        check_is_fitted(self)
        points = on_host(self._validated(X, reset=False), "X")
        distances: NDArray[Any] = euclidean_distances(points, self.cluster_centers_)
        return distances

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "labels_" in state:
            state["labels_"] = on_host(state["labels_"], "the labels")
        return state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _validated(self, X: AnyArray, reset: bool) -> Any:
        refuse_masked(X, "X")
        # The engine finds values that are not finite, and does so faster.
        return validate_data(self, X, reset=reset, skip_check_array=gpu_of(X) is not None, ensure_all_finite=False)

    def _assign(self, X: AnyArray) -> Assignment:
        check_is_fitted(self)
        return assign(self._validated(X, reset=False), self.cluster_centers_, device=self.device, threads=self.threads)
