"""The `ActionUnits` estimator."""

from typing import Any

import numpy as np

from skfer._base import StatelessStep
from skfer.features import describe_each
from skfer.io import as_faces
from skfer.models.starter._features import Baseline, texture_of
from skfer.models.starter._judge import UNIT_NAMES, Judge, shipped_weights


class ActionUnits(StatelessStep):
    """Turn faces into the intensities of 19 action units: 0 at rest, and 1 for a full posed action.

    It takes the mesh crops of `FaceCropper`, of any size, and compares each sample's last face with
    its first. A single face is read by its look, which is less exact. The weights ship with skfer,
    and were trained on synthetic expressions: see docs/model-card.md.

    Parameters
    ----------
    n_jobs : int, optional
        Threads across samples.

    References
    ----------
    Ekman and Friesen (1978). "Facial Action Coding System".

    Examples
    --------
    >>> from skfer import FaceCropper
    >>> from skfer.datasets.synthetic import draw_face
    >>> face = draw_face()
    >>> faces = FaceCropper(128).transform([(face.image, face.render({12: 1.0}).frame)])
    >>> ActionUnits().set_output(transform="pandas").transform(faces).iloc[0].idxmax()
    'AU12'
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def transform(self, X: Any) -> np.ndarray:
        """Return the float32 intensities `(n, 19)`."""
        judge = Judge(shipped_weights())

        def intensities(faces: np.ndarray) -> np.ndarray:
            if len(faces) == 1:
                return judge.units_of_texture(texture_of(faces[0]))
            return judge.units_of_change(Baseline(faces[0]).change_to(faces[-1]))

        samples = as_faces(X, type(self).__name__, allow_still=True)
        return describe_each(intensities, samples, self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the units: AU01, AU02 and so on."""
        return np.array(UNIT_NAMES, dtype=object)
