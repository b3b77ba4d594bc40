"""Figures. Each `plot_` function returns a Matplotlib `Figure`, and each `draw_` takes axes."""

from skfer.plotting._action_units import draw_action_units, plot_action_units
from skfer.plotting._annotated_video import annotate_video
from skfer.plotting._color import flow_to_color
from skfer.plotting._comparison import method_names, plot_differences, plot_score_against_time
from skfer.plotting._confusion import plot_confusion
from skfer.plotting._explanation import plot_explanation
from skfer.plotting._faces import (
    draw_flow,
    draw_mesh,
    plot_face_crop,
    plot_face_mesh,
    plot_flow,
    plot_templates,
)
from skfer.plotting._flow_benchmark import plot_flow_benchmark
from skfer.plotting._hog import plot_dynhog, plot_hog
from skfer.plotting._panels import save_figure
from skfer.plotting._target_scores import plot_predicted_numbers, plot_unit_scores
from skfer.plotting._timeline import plot_timeline, timeline_columns

__all__ = [
    "annotate_video",
    "draw_action_units",
    "draw_flow",
    "draw_mesh",
    "flow_to_color",
    "method_names",
    "plot_action_units",
    "plot_confusion",
    "plot_differences",
    "plot_dynhog",
    "plot_explanation",
    "plot_face_crop",
    "plot_face_mesh",
    "plot_flow",
    "plot_flow_benchmark",
    "plot_hog",
    "plot_predicted_numbers",
    "plot_score_against_time",
    "plot_templates",
    "plot_timeline",
    "plot_unit_scores",
    "save_figure",
    "timeline_columns",
]
