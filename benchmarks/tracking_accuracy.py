"""Episodes and identities in videos made by animating London subjects numbered from 060.

Usage: python -m benchmarks.tracking_accuracy FOLDER [FIRST_SUBJECT_INDEX [COUNT]]

The videos are rendered into FOLDER, and reused from there.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import tracking_scenes as scenes
from benchmarks.common import data_folder, show, use_one_core
from skfer.datasets.synthetic import frame_photograph
from skfer.io import write_video
from skfer.tracking import track_expressions

FRAMES = 600
SIZE = 288, 384


def subjects():
    photographs = sorted((data_folder() / "london" / "neutral").glob("*.jpg"))
    return [path for path in photographs if int(path.stem) >= 60]


def episode_video(folder, photograph, size=SIZE):
    """The path of a subject's video, and the table of its episodes."""
    video = folder / f"{photograph.stem}-{size[1]}.mp4"
    if not video.exists():
        rng = np.random.default_rng(int(photograph.stem))
        face = frame_photograph(photograph, 0, size, rng)
        acts = scenes.random_acts(face, FRAMES, rng)
        pd.DataFrame(acts).drop(columns="units").to_csv(video.with_suffix(".csv"), index=False)
        poses, blinks = scenes.wandering_head(FRAMES, rng), scenes.random_blinks(FRAMES, rng)
        frames = scenes.perform(face, FRAMES, acts, poses=poses, blinks=blinks, noise=3)
        write_video(video, scenes.timed(frames), crf=23)
    return video, pd.read_csv(video.with_suffix(".csv"))


def crossing_video(folder, photographs, n_frames=120):
    """The path of a video in which two subjects cross, and their x in each frame."""
    video = folder / f"{photographs[0].stem}-crosses-{photographs[1].stem}.mp4"
    if not video.exists():
        rng = np.random.default_rng(int(photographs[0].stem))
        faces = [frame_photograph(path, 0, (240, 320), rng) for path in photographs]
        films = [
            scenes.perform(face, n_frames, blinks=scenes.random_blinks(n_frames, rng))
            for face in faces
        ]
        frames, places = zip(*scenes.crossing(*faces, *films), strict=True)
        np.save(video.with_suffix(".npy"), places)
        write_video(video, scenes.timed(frames), crf=23)
    return video, np.load(video.with_suffix(".npy"))


def score_episodes(video, truth):
    """An episode is found if one reported has its apex inside it; any other reported is false."""
    rows, episodes = track_expressions(video).tables()
    matches = []
    for act in truth.itertuples():
        inside = episodes[episodes.apex_frame.between(act.onset, act.offset)]
        if len(inside):
            best = inside.loc[(inside.apex_frame - act.apex).abs().idxmin()]
            matches.append((abs(best.apex_frame - act.apex) <= 3, best.label == act.label))
    return {
        "video": video.stem,
        "episodes": len(truth),
        "found": len(matches),
        "apex within 3": sum(close for close, _ in matches),
        "label right": sum(right for _, right in matches),
        "false": len(episodes) - len(matches),
        "flagged rows": (rows.status != "ok").sum(),
        "minutes": FRAMES / scenes.FPS / 60,
    }


def score_crossing(video, places):
    """Identities are kept if there are two, and each judged row lies on its own person."""
    rows, episodes = track_expressions(video).tables()
    judged = rows[rows.status == "ok"]
    middles = (judged.box_x + judged.box_side / 2).to_numpy()
    kept = judged.person.nunique() == 2 and (judged.frame == len(places) - 1).sum() == 2
    for person in judged.person.unique():
        own = (judged.person == person).to_numpy(bool)
        misses = np.abs(middles[own, None] - places[judged.frame[own]]).max(axis=0)
        kept &= misses.min() < 0.15 * judged.box_side.mean()
    return {"video": video.stem, "pairs": 1, "identities kept": int(kept), "false": len(episodes)}


def show_with_total(rows):
    total = pd.DataFrame(rows).drop(columns="video").astype(object).sum().to_dict()
    show([*rows, {"video": "all"} | total])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    use_one_core()
    folder, chosen = Path(sys.argv[1]), subjects()
    folder.mkdir(parents=True, exist_ok=True)
    for bound, argument in zip(("first", "count"), map(int, sys.argv[2:]), strict=False):
        chosen = chosen[argument:] if bound == "first" else chosen[:argument]
    show_with_total([score_episodes(*episode_video(folder, path)) for path in chosen])
    pairs = zip(chosen[::2], chosen[1::2], strict=False)
    show_with_total([score_crossing(*crossing_video(folder, pair)) for pair in pairs])
