import os
from pathlib import Path

import av
import pytest
from PIL import Image

import skfer
from skfer.datasets import load_manifest, make_expressions


@pytest.fixture(scope="session")
def shared_data():
    if "SKFER_TEST_DATA" not in os.environ:
        pytest.skip("SKFER_TEST_DATA does not name the folder of real faces and flows")
    return Path(os.environ["SKFER_TEST_DATA"])


@pytest.fixture(scope="session")
def london_pairs(shared_data):
    return load_manifest(shared_data / "london" / "pairs.csv")


@pytest.fixture(scope="session")
def clips():
    """Six people with three clear expressions each."""
    labels = ["happiness", "sadness", "surprise"]
    return make_expressions(6, labels=labels, strength=0.9, stray_units=0, return_flow=False)


@pytest.fixture(scope="session")
def faces(clips):
    return skfer.FaceCropper(size=64).transform(clips.data)


@pytest.fixture(scope="session")
def flows(faces):
    return skfer.OpticalFlow().transform(faces)


@pytest.fixture(scope="session")
def manifest(clips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    lines = ["subject,label,neutral,apex"]
    for index, clip in enumerate(clips.data):
        Image.fromarray(clip[0]).save(folder / f"{index}a.png", compress_level=1)
        Image.fromarray(clip[-1]).save(folder / f"{index}b.png", compress_level=1)
        lines.append(f"{clips.groups[index]},{clips.target[index]},{index}a.png,{index}b.png")
    (folder / "clips.csv").write_text("\n".join(lines))
    return folder / "clips.csv"


@pytest.fixture(scope="session")
def save_video():
    def save(path, frames, codec="libx264"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(str(path), "w") as container:
            stream = container.add_stream(codec, rate=25, options={"crf": "15", "qmax": "3"})
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            for frame in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
            container.mux(stream.encode())
        return path

    return save
