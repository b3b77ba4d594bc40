"""The shapes that a mouth passes through in speech that expresses nothing.

The shares and intensities are a language model's estimates, not fitted to any dataset.
"""

from skfer.datasets.synthetic._checks import Seed, check_generator
from skfer.datasets.synthetic._posed import on_both_sides

# Each viseme's share of the frames, and its units when it is clearly spoken.
_VISEMES: list[tuple[float, dict[int, float]]] = [
    (0.24, {25: 0.8, 26: 0.15, 16: 0.25, 10: 0.1}),  # t, d, s, k, n
    (0.18, {25: 0.9, 26: 0.6, 16: 0.2}),  # ah
    (0.16, {25: 0.9, 26: 0.2, 16: 0.35, 20: 0.15, 12: 0.12, 10: 0.15}),  # ee, eh
    (0.1, {25: 0.5, 26: 0.45, 18: 0.5, 22: 0.3}),  # oh
    (0.1, {25: 0.35, 18: 0.8, 22: 0.25, 17: 0.15}),  # oo, w
    (0.06, {25: 0.5, 22: 0.8, 18: 0.2}),  # sh, ch, r
    (0.1, {24: 0.5, 17: 0.2, 23: 0.15}),  # p, b, m
    (0.06, {25: 0.4, 24: 0.35, 17: 0.3, 10: 0.2}),  # f, v
]
_CHANCE_OF_STRESS = 0.2  # which lifts the brows


def sample_speech_action_units(*, random_state: Seed = 0) -> dict[int, tuple[float, float]]:
    """Draw one frame of speech that expresses nothing.

    The mouth is somewhere between two visemes: open, spread, rounded, puckered or pressed.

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
    >>> draw_face().render(sample_speech_action_units(random_state=1)).frame.shape
    (240, 320, 3)
    """
    rng = check_generator(random_state)
    effort, onward = rng.lognormal(-0.05, 0.25), rng.uniform(0, 0.4)
    chosen = rng.choice(len(_VISEMES), 2, p=[share for share, _ in _VISEMES])
    intensities: dict[int, float] = {}
    for index, share in zip(chosen, (1 - onward, onward), strict=True):
        for unit, typical in _VISEMES[index][1].items():
            intensities[unit] = intensities.get(unit, 0.0) + effort * share * typical
    if rng.uniform() < _CHANCE_OF_STRESS:
        intensities |= dict.fromkeys((1, 2), rng.uniform(0.05, 0.3))
    return on_both_sides(
        {unit: value * rng.lognormal(0, 0.2) for unit, value in intensities.items()}, rng
    )
