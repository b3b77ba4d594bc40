"""Following people through a video, and reading their expressions frame by frame."""

from skfer.tracking._episodes import EPISODE_COLUMNS
from skfer.tracking._regions import REGIONS
from skfer.tracking._sources import camera_frames, timed_frames
from skfer.tracking._stream import ExpressionStream, track_expressions
from skfer.tracking._summary import Summary, summarize
from skfer.tracking._tracker import Tracker

__all__ = [
    "EPISODE_COLUMNS",
    "REGIONS",
    "ExpressionStream",
    "Summary",
    "Tracker",
    "camera_frames",
    "summarize",
    "timed_frames",
    "track_expressions",
]
