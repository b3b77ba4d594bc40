"""Choosing a person's resting face among their looks."""

from collections.abc import Callable, Sequence

import numpy as np

from skfer.models.starter._judge import Look

# Restfulness, by cross-validation over the training people. Of their neutral photographs, most are
# above the first, nine in ten above the second and all above the third.
_SURELY_AT_REST, _AT_REST, NOT_AT_REST = 1.0, 0.0, -4.0
CLEARLY_MORE = 1.5  # 95% of their smiles are less restful than their own neutral face by this.
_INNER_LIPS, _SHUT = [13, 14], 0.025  # The gap between them, in face widths.
_UPPER_LIDS, _LOWER_LIDS = [159, 386], [145, 374]
_SHAKE = 0.01  # How far either gap varies in a face that keeps still.
_FRONTAL = 15  # Degrees.


def resting_looks(
    looks: Sequence[Look], is_speaker: bool, is_still: Callable[[int, int], bool] | None = None
) -> list[int]:
    """Which of a person's looks pass as being at rest.

    A rare pout looks more restful than the usual face. So the usual one is passed over only if it
    is an expression when seen from the other, which `is_still(other, usual)` would deny.
    """
    possible = _without_speech_or_blink(looks)
    if not possible or is_speaker:
        return possible
    highest = max(looks[at].restfulness for at in possible)
    least = min(max(highest - CLEARLY_MORE, _AT_REST), _SURELY_AT_REST)
    # Someone who is never clearly at rest still rests, if they are sometimes far less so.
    if highest - min(look.restfulness for look in looks) > CLEARLY_MORE:
        least = min(least, highest - CLEARLY_MORE / 2)
    restful = [at for at in possible if looks[at].restfulness >= least]
    if is_still and 0 < 2 * len(restful) < len(possible):
        other, usual = (
            some[typical_first([looks[at] for at in some])[0]]
            for some in (restful, [at for at in possible if at not in restful])
        )
        if is_still(other, usual):
            return possible
    return restful


def _without_speech_or_blink(looks: Sequence[Look]) -> list[int]:
    """A mouth that is rounded in speech looks more restful than any, and so does a blink."""
    chosen = [at for at, look in enumerate(looks) if look.restfulness > NOT_AT_REST]
    if not chosen:
        return []
    gaps = sorted(_lip_gap(looks[at]) for at in chosen)
    widest = max(_SHUT, gaps[len(gaps) // 4] + _SHAKE)  # Some people rest with their lips apart.
    chosen = [at for at in chosen if _lip_gap(looks[at]) < widest]
    usual = np.median([_lid_gap(looks[at]) for at in chosen])
    return [at for at in chosen if _lid_gap(looks[at]) >= usual - _SHAKE]


def typical_first(looks: Sequence[Look]) -> list[int]:
    """The places of some resting faces: frontal ones first, and those most like the others.

    The one that scores highest for neutral would be a pout, the opposite of a smile.
    """
    features = np.array([look.features for look in looks])
    distances = np.square(features - features.mean(axis=0)).sum(axis=1)
    turns = np.array([max(abs(look.face.yaw), abs(look.face.pitch), _FRONTAL) for look in looks])
    return np.lexsort((distances, np.ceil(turns / _FRONTAL))).tolist()


def _lid_gap(look: Look) -> float:
    return float(np.mean(look.face.shape[_LOWER_LIDS, 1] - look.face.shape[_UPPER_LIDS, 1]))


def _lip_gap(look: Look) -> float:
    upper, lower = look.face.shape[_INNER_LIPS, 1]
    return float(lower - upper)
