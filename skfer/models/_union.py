"""A feature union without joblib's cost for each call."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import FeatureUnion

from skfer.models._steps import flat_steps, run_steps


class SerialUnion(FeatureUnion):
    """`FeatureUnion`, with the same answers, that transforms without joblib unless given `n_jobs`.

    For one clip, its parent's dispatch takes longer than the descriptors that it joins.
    """

    def transform(self, X: Any, **params: Any) -> Any:
        """Join the weighted outputs of the parts."""
        if params or self.n_jobs or any(isinstance(part, str) for _, part in self.transformer_list):
            return super().transform(X, **params)
        weights = self.transformer_weights or {}
        blocks = [
            run_steps(flat_steps(part), X) * weights.get(name, 1)
            for name, part in self.transformer_list
        ]
        return (
            sparse.hstack(blocks, "csr") if any(map(sparse.issparse, blocks)) else np.hstack(blocks)
        )
