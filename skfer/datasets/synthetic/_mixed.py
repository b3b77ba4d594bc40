"""Action units combined by chance, so that a model cannot infer one from its usual company."""

from skfer.datasets.synthetic._action_units import ACTION_UNITS, PARTING_UNITS
from skfer.datasets.synthetic._checks import Seed, check_generator
from skfer.datasets.synthetic._posed import on_both_sides

_MOST_UNITS = 6
# What no face can do at once.
_RIVALS = ({5, 43}, {26, 27}, {18, 20}, {22, 24}, {24, 25}, {24, 26}, {24, 27})


def sample_mixed_action_units(*, random_state: Seed = 0) -> dict[int, tuple[float, float]]:
    """Draw a few units that a face can make together, whatever they may express.

    Units that open the mouth bring unit 25 with them, as a FACS coder would score it.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None, default=0

    Returns
    -------
    dict
        Unit number to its intensity on the person's ``(left, right)``, for `Face.render`.

    Examples
    --------
    >>> from skfer.datasets.synthetic import draw_face
    >>> draw_face().render(sample_mixed_action_units(random_state=1)).frame.shape
    (240, 320, 3)
    """
    rng = check_generator(random_state)
    intensities: dict[int, float] = {}
    for unit in rng.permutation(list(ACTION_UNITS))[: rng.integers(2, _MOST_UNITS + 1)].tolist():
        if not any({unit, other} in _RIVALS for other in intensities):
            intensities[unit] = rng.uniform(0.35, 1.25)
    if intensities.keys() & set(PARTING_UNITS):
        intensities.setdefault(25, rng.uniform(0.6, 1.0))
    return on_both_sides(intensities, rng)
