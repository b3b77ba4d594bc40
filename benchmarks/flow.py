"""skfer's flow solvers beside OpenCV's: time and endpoint error, on one core."""

import cv2
import numpy as np

from benchmarks import peers
from benchmarks.common import best_times, data_folder, london, show, use_one_core
from skfer import FaceCropper, estimate_flow
from skfer.flow import TVL1, Brox
from skfer.io import read_flow, read_frame


def warped_faces(count=8):
    """256 px faces moved by bumps at the brows, mouth corners and chin. Half have sensor noise."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[:256, :256].astype(np.float32)
    for index, (face, _) in enumerate(FaceCropper().transform(london().data[-count:])):
        flow = np.zeros((256, 256, 2), np.float32) + random.normal(0, 0.7, 2).astype(np.float32)
        for at_x, at_y in [(80, 65), (176, 65), (90, 195), (166, 195), (128, 230)]:
            bump = np.exp(-((x - at_x) ** 2 + (y - at_y) ** 2) / (2 * random.uniform(16, 32) ** 2))
            flow += bump[..., None] * random.normal(0, 4, 2).astype(np.float32)
        moved = cv2.remap(
            face, x + flow[..., 0], y + flow[..., 1], cv2.INTER_LANCZOS4, None, cv2.BORDER_REPLICATE
        )
        noise = random.normal(0, 2 * (index % 2), (2, 256, 256))
        yield *np.clip(np.rint(noise + np.stack([moved, face])), 0, 255).astype(np.uint8), flow


def middlebury():
    for folder in sorted((data_folder() / "middlebury").iterdir()):
        frames = (read_frame(folder / name) for name in ("frame10.png", "frame11.png"))
        yield *frames, read_flow(folder / "flow10.flo")


def mean_error(estimate, pairs):
    errors = []
    for first, second, truth in pairs:
        known = (np.abs(truth) < 1e9).all(axis=2)
        errors.append(np.linalg.norm(estimate(first, second)[known] - truth[known], axis=1).mean())
    return np.mean(errors)


def compare(name, method, peer, pairs, repeats):
    rivals = {"skfer": lambda a, b: estimate_flow(a, b, method), "peer": peers.FLOWS[peer]}
    errors = {who: mean_error(estimate, pairs) for who, estimate in rivals.items()}
    jobs = {who: lambda run=run: [run(a, b) for a, b, _ in pairs] for who, run in rivals.items()}
    times = best_times(jobs, repeats)
    return {
        "case": name,
        "peer": peer,
        "ms": 1000 * times["skfer"] / len(pairs),
        "peer ms": 1000 * times["peer"] / len(pairs),
        "time ratio": times["skfer"] / times["peer"],
        "error": errors["skfer"],
        "peer error": errors["peer"],
        "error ratio": errors["skfer"] / errors["peer"],
    }


if __name__ == "__main__":
    use_one_core()
    faces = list(warped_faces())
    show(
        [
            compare("Brox fast, faces", Brox(), "farneback", faces, 7),
            compare("TV-L1 fast, faces", TVL1(), "tvl1", faces, 1),
            compare(
                "Brox accurate, Middlebury", Brox("accurate"), "deepflow", list(middlebury()), 2
            ),
        ]
    )
