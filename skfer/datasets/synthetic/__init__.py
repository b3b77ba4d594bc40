"""Drawn or photographed faces, moved by action units, with their true optical flow."""

from skfer.datasets.synthetic._action_units import ACTION_UNITS
from skfer.datasets.synthetic._clip import add_noise
from skfer.datasets.synthetic._dataset import make_expressions
from skfer.datasets.synthetic._expressions import EXPRESSIONS, sample_action_units
from skfer.datasets.synthetic._face import Face, Rendering
from skfer.datasets.synthetic._framing import frame_photograph
from skfer.datasets.synthetic._mixed import sample_mixed_action_units
from skfer.datasets.synthetic._photograph import wrap_photograph
from skfer.datasets.synthetic._portrait import draw_face
from skfer.datasets.synthetic._pose import HeadPose
from skfer.datasets.synthetic._posed import sample_posed_action_units
from skfer.datasets.synthetic._speech import sample_speech_action_units

__all__ = [
    "ACTION_UNITS",
    "EXPRESSIONS",
    "Face",
    "HeadPose",
    "Rendering",
    "add_noise",
    "draw_face",
    "frame_photograph",
    "make_expressions",
    "sample_action_units",
    "sample_mixed_action_units",
    "sample_posed_action_units",
    "sample_speech_action_units",
    "wrap_photograph",
]
