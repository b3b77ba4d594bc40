"""Figures of the face crop, and of the flow."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation
from sklearn.utils.validation import check_is_fitted

from skfer.faces import MEAN_MESH, Face, FaceCropper, find_faces
from skfer.features import FlowTemplateCorrelator
from skfer.flow import estimate_flow
from skfer.io import Clip, as_faces, as_flows, read_frame
from skfer.plotting._color import flow_to_color
from skfer.plotting._panels import panels, show_grey


def plot_face_crop(clip: Any, cropper: FaceCropper | None = None) -> Figure:
    """Draw a clip's first frame with the face's box, beside the first and last crops."""
    cropper = cropper or FaceCropper()
    faces = cropper.transform([clip])[0]
    _, first, place = cropper.open(Clip(clip, allow_still=True)).start
    figure, axes = panels(["First frame", *(["Neutral", "Apex"] if len(faces) > 1 else ["Face"])])
    for ax, image in zip(axes, (first.frame, faces[0], faces[-1]), strict=False):
        show_grey(ax, image)
    axes[0].plot(*place.outline.T, color="gold", scalex=False, scaley=False)
    return figure


def plot_face_mesh(frame: Any) -> Figure:
    """Draw an image path or array, with the mesh and the head's pose of each face in it."""
    faces = find_faces(frame)
    figure, (ax,) = panels([f"{len(faces)} face{'' if len(faces) == 1 else 's'}"], inches=5)
    show_grey(ax, read_frame(frame))
    for face in faces:
        draw_mesh(ax, face)
        x, y, width, height = face.box
        pose = f"yaw {face.yaw:.0f}°, pitch {face.pitch:.0f}°, roll {face.roll:.0f}°"
        ax.text(x + width / 2, y + 1.04 * height, pose, ha="center", va="top", bbox={"fc": "white"})
    return figure


def draw_mesh(ax: Any, face: Face) -> None:
    """Join the points that are neighbours on the frontal mean face."""
    triangles = Triangulation(*MEAN_MESH[:, :2].T).triangles
    ax.autoscale(False)
    ax.triplot(*face.landmarks[:, :2].T, triangles, color="gold", linewidth=0.35)


def plot_flow(faces: Any, flow: Any = None) -> Figure:
    """Draw one sample's neutral face, apex, and the flow as arrows and as colour.

    Parameters
    ----------
    faces : array of shape (T, H, W)
    flow : array of shape (T - 1, H, W, 2) or (H, W, 2), optional
        By default, Brox's flow from the first face to the last.
    """
    (faces,) = as_faces([faces], "plot_flow")
    flow = estimate_flow(faces[0], faces[-1]) if flow is None else np.asarray(flow)
    flow = as_flows([flow[None] if flow.ndim == 3 else flow], "plot_flow")[0].sum(axis=0)
    figure, axes = panels(["Neutral", "Apex", "Flow", "Direction and length"])
    show_grey(axes[0], faces[0])
    show_grey(axes[1], faces[-1])
    draw_flow(axes[2], faces[0], flow)
    axes[3].imshow(flow_to_color(flow))
    return figure


def draw_flow(ax: Any, face: np.ndarray, flow: np.ndarray) -> None:
    """Draw an `(H, W, 2)` flow as arrows, on the grey face that it starts from."""
    show_grey(ax, face, alpha=0.55)
    _draw_arrows(ax, flow, _longest(flow), "crimson")


def plot_templates(correlator: FlowTemplateCorrelator) -> Figure:
    """Draw the templates of a fitted `FlowTemplateCorrelator` on one scale, a class to a column."""
    check_is_fitted(correlator)
    templates = correlator.templates_.swapaxes(0, 1)
    titles = [f"{name} {row + 1}" for row in range(len(templates)) for name in correlator.classes_]
    figure, axes = panels(titles, len(templates), inches=2)
    longest = _longest(templates)
    for ax, template in zip(axes, templates.reshape(-1, *templates.shape[2:]), strict=True):
        ax.imshow(flow_to_color(template, longest))
        _draw_arrows(ax, template, longest, "black", count=16)
    return figure


def _longest(flows: np.ndarray) -> float:
    return max(float(np.percentile(np.linalg.norm(flows, axis=-1), 99.5)), 1)


def _draw_arrows(ax: Any, flow: np.ndarray, longest: float, color: str, count: int = 24) -> None:
    step = max(max(flow.shape[:2]) // count, 1)
    y, x = np.mgrid[step // 2 : flow.shape[0] : step, step // 2 : flow.shape[1] : step]
    scale = longest / (1.6 * step)
    ax.quiver(
        x,
        y,
        *flow[y, x].transpose(2, 0, 1),
        angles="xy",
        scale_units="xy",
        scale=scale,
        color=color,
        width=0.005,
    )
