"""Reading and writing video files."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from skfer.exceptions import InputError, MissingFileError, SkferError
from skfer.io import Clip, read_frame
from skfer.io._video import read_video
from skfer.io._video_writer import write_video

# Suffix to the codecs of picture and sound.
FORMATS = {
    "mp4": ("libx264", "aac"),
    "mov": ("mpeg4", "aac"),
    "mkv": ("libx264", "aac"),
    "webm": ("libvpx", "libopus"),
    "avi": ("mpeg4", "mp2"),
    "flv": ("libx264", "aac"),
    "ts": ("libx264", "aac"),
    "m2ts": ("libx264", "mp2"),
    "mpg": ("mpeg2video", "mp2"),
    "wmv": ("wmv2", "mp2"),
    "ogv": ("libvpx", "libopus"),
    "gif": ("gif", None),
}


def picture(shift=0):
    """Strong, smooth colours, with no symmetry."""
    y, x = np.mgrid[:48, :64]
    waves = [np.sin((x + shift) / 9), np.cos(y / 7 + x / 30), np.sin((x + y) / 13 + 1)]
    return np.rint(128 + 105 * np.stack(waves, axis=-1)).astype(np.uint8)


def pictures(count):
    return [picture(shift) for shift in range(count)]


def encode(path, frames, codec="libx264", *, ticks=None, sound=None, muxing=None, **settings):
    """Write at 25 fps. `sound` is a codec and seconds; `settings` go to the video's encoder."""
    with av.open(str(path), "w", options=muxing) as container:
        stream = container.add_stream(codec, rate=25)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
        stream.codec_context.options = (
            {"crf": "8"} if codec == "libx264" else {"qmax": "4", "b": "2M"}
        )
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        audio = container.add_stream(sound[0], rate=48000) if sound else None
        for tick, pixels in zip(ticks or range(len(frames)), frames, strict=True):
            frame = pixels if isinstance(pixels, Raw) else Raw(pixels)
            frame.frame.pts, frame.frame.time_base = tick, Fraction(1, 25)
            container.mux(stream.encode(frame.frame))
        container.mux(stream.encode())
        if audio:
            silence = np.zeros((2, round(48000 * sound[1])), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, format="fltp", layout="stereo")
            samples.sample_rate, samples.pts = 48000, 0
            container.mux([*audio.encode(samples), *audio.encode()])
    return path


class Raw:
    """A frame for `encode`: RGB, or planes that are in a video's format already."""

    def __init__(self, pixels, pixel_format="rgb24"):
        self.frame = av.VideoFrame.from_ndarray(pixels, format=pixel_format)
        self.shape = self.frame.height, self.frame.width


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    path = encode(tmp_path / "clip.avi", pictures(3), "mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9", 1))
    assert len(list(read_video(path))) == 3


def difference(one, other):
    assert one.shape == other.shape
    return np.abs(one.astype(int) - other).mean()


def first_frame(path):
    return next(iter(list(read_video(path))))


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("8-bit.mp4", "libx264", "yuv420p"),
        ("10-bit.mp4", "libx264", "yuv420p10le"),
        ("10-bit.mkv", "ffv1", "yuv444p10le"),
        ("full-range.avi", "mjpeg", "yuvj420p"),
        ("rgb.mkv", "ffv1", "bgr0"),
        ("grey.mkv", "ffv1", "gray"),
    ],
)
def test_a_frame_agrees_with_the_same_picture_as_an_array(tmp_path, name, codec, pixel_format):
    frame = first_frame(encode(tmp_path / name, pictures(3), codec, pix_fmt=pixel_format))
    assert difference(frame.grey(), read_frame(picture())) < 1.5
    if pixel_format != "gray":
        assert difference(frame.rgb(), picture()) < 4


@pytest.mark.parametrize("full_range", [False, True])
def test_hd_colours_give_the_same_grey(tmp_path, full_range):
    red, green, blue = np.moveaxis(picture() / 255, -1, 0)
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    black, span, chroma = (0, 255, 255) if full_range else (16, 219, 224)
    colours = [128 + chroma * part for part in ((blue - luma) / 1.8556, (red - luma) / 1.5748)]
    planes = np.rint([black + span * luma, *colours]).astype(np.uint8)
    frames = [Raw(planes, "yuv444p") for _ in range(2)]
    tags = {"colorspace": 1, "color_range": 1 + full_range, "pix_fmt": "yuv444p"}
    frame = first_frame(encode(tmp_path / "hd.mkv", frames, **tags))
    assert difference(frame.grey(), read_frame(picture())) < 1.5
    assert difference(frame.rgb(), picture()) < 2


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda image: np.rot90(image, -1)),  # A phone held upright.
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), lambda image: image.swapaxes(0, 1)),
    ],
)
def test_rotation_tags_are_obeyed(tmp_path, matrix, shown):
    path = encode(tmp_path / "phone.mp4", pictures(3))
    content = bytearray(path.read_bytes())
    a, b, c, d = (number << 16 for number in matrix)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    assert difference(first_frame(path).grey(), shown(read_frame(picture()))) < 1.5
    assert difference(first_frame(path).rgb(), shown(picture())) < 4


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_times_are_true_at_a_variable_rate(tmp_path, suffix):
    ticks = [0, 1, 2, 6, 7, 8, 9, 30, 31, 32, 33, 34]
    path = encode(tmp_path / f"uneven.{suffix}", pictures(len(ticks)), ticks=ticks, max_b_frames=0)
    assert [frame.time for frame in read_video(path)] == pytest.approx(np.divide(ticks, 25))


@pytest.mark.parametrize("suffix", ["avi", "h264"])
def test_times_rise_evenly_where_stamps_are_shuffled_or_missing(tmp_path, suffix):
    path = encode(tmp_path / f"b-frames.{suffix}", pictures(30), max_b_frames=3)
    assert [frame.time for frame in read_video(path)] == pytest.approx(np.arange(30) / 25)


def test_times_go_on_rising_where_the_clock_was_reset(tmp_path):
    part = encode(tmp_path / "part.mpg", pictures(30), "mpeg2video").read_bytes()
    (tmp_path / "joined.mpg").write_bytes(2 * part)
    times = [frame.time for frame in read_video(tmp_path / "joined.mpg")]
    assert times == pytest.approx(np.arange(60) / 25)


@pytest.mark.parametrize("count", [0, 7, 5000])
def test_a_wrong_frame_count_is_ignored(tmp_path, count):
    path = encode(tmp_path / "miscounted.avi", pictures(20), "mpeg4")
    content = bytearray(path.read_bytes())
    for chunk, offset in ((b"avih", 24), (b"strh", 40)):
        assert struct.unpack_from("<I", content, content.index(chunk) + offset) == (20,)
        struct.pack_into("<I", content, content.index(chunk) + offset, count)
    path.write_bytes(content)
    assert len(list(read_video(path))) == 20


def test_pixels_are_made_square(tmp_path):
    squeezed = [cv2.resize(picture(), (32, 48), interpolation=cv2.INTER_AREA)] * 2
    path = encode(tmp_path / "wide.mp4", squeezed, sample_aspect_ratio=Fraction(2))
    assert difference(first_frame(path).grey(), read_frame(picture())) < 2


def test_interlaced_fields_are_not_combed_together(tmp_path):
    woven = picture()
    woven[1::2] = picture(12)[1::2]
    options = {"flags": "+ildct+ilme", "qmax": "2", "b": "2M"}
    frame = first_frame(encode(tmp_path / "dvd.mpg", [woven] * 3, "mpeg2video", options=options))
    assert difference(read_frame(woven), read_frame(picture())) > 10
    assert difference(frame.grey(), read_frame(picture())) < 2
    assert frame.rgb().shape == woven.shape


def test_a_gif_has_its_frames_and_delays(tmp_path):
    from PIL import Image

    first, *later = map(Image.fromarray, pictures(3))
    first.save(tmp_path / "a.gif", save_all=True, append_images=later, duration=[100, 500, 40])
    frames = list(read_video(tmp_path / "a.gif"))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.6])
    assert difference(frames[2].grey(), read_frame(picture(2))) < 5


@pytest.mark.parametrize("seconds", [0.3, 1.6, 4.0])
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_whole_file_is_read_however_long_its_sound(tmp_path, suffix, seconds):
    codec, audio = FORMATS[suffix]
    path = encode(tmp_path / f"a.{suffix}", pictures(40), codec, sound=audio and (audio, seconds))
    assert len(list(Clip(path).frames())) == 40


@pytest.mark.parametrize("share", [0.31, 0.62, 0.93])
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_file_cut_short_is_reported(tmp_path, suffix, share):
    muxing = {"movflags": "faststart"} if suffix == "mp4" else None
    path = encode(tmp_path / f"a.{suffix}", pictures(60), FORMATS[suffix][0], muxing=muxing)
    content = path.read_bytes()
    path.write_bytes(content[: int(share * len(content)) | 1])
    with pytest.raises(InputError, match="cut short"):
        list(read_video(path))


@pytest.mark.parametrize(
    ("suffix", "muxing"),
    [("mp4", {"movflags": "faststart"}), ("mkv", None), ("avi", None), ("flv", None)],
)
def test_a_cut_between_packets_is_reported_after_the_frames_before_it(tmp_path, suffix, muxing):
    path = encode(tmp_path / f"a.{suffix}", pictures(60), FORMATS[suffix][0], muxing=muxing)
    with av.open(str(path)) as container:
        cut = [packet.pos for packet in container.demux()][40]
    path.write_bytes(path.read_bytes()[:cut])
    frames = []
    with pytest.raises(InputError, match="cut short"):
        frames.extend(read_video(path))
    assert 35 <= len(frames) <= 40


@pytest.mark.parametrize(
    ("suffix", "muxing"),
    [("mkv", {"live": "1"}), ("mp4", {"movflags": "frag_keyframe+empty_moov"})],
)
def test_a_recording_of_unstated_length_is_whole_until_it_is_cut(tmp_path, suffix, muxing):
    path = encode(tmp_path / f"live.{suffix}", pictures(40), muxing=muxing, gop_size=10)
    assert len(list(read_video(path))) == 40
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(InputError, match="cut short"):
        list(read_video(path))


def test_a_trailer_after_the_video_is_not_damage(tmp_path):
    path = encode(tmp_path / "phone.mp4", pictures(5))
    path.write_bytes(path.read_bytes() + b"Notes from the camera's maker")
    assert len(list(read_video(path))) == 5


def test_files_that_are_not_videos_are_named(tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    with pytest.raises(InputError, match=r"text\.mp4 cannot be read as a video"):
        list(read_video(tmp_path / "text.mp4"))
    with pytest.raises(MissingFileError):
        list(read_video(tmp_path / "absent.mp4"))


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_written_video_keeps_uneven_times_and_takes_odd_sides(tmp_path, suffix):
    times, odd = [0, 0.04, 0.1, 0.75, 0.8], picture()[:47, :63]
    write_video(tmp_path / f"a.{suffix}", ((time, odd) for time in times), crf=8)
    frames = list(read_video(tmp_path / f"a.{suffix}"))
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)
    assert difference(frames[-1].rgb()[:47, :63], odd) < 4


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def frames():
        yield 0.0, picture()
        raise SkferError("The source failed.")

    (tmp_path / "a.mp4").write_text("earlier")
    with pytest.raises(SkferError, match="source failed"):
        write_video(tmp_path / "a.mp4", frames())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
