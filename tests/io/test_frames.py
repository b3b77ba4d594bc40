import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays
from PIL import Image, ImageOps

from skfer import FaceCropper
from skfer.exceptions import InputError
from skfer.io import Clip, read_frame

HEIC = Path(__file__).with_name("heic")


@pytest.fixture(scope="module")
def picture(clips):
    return clips.data[0][0]


def distance(one, other):
    return np.abs(one.astype(int) - other).max()


def test_grey_has_the_weights_of_rec_601():
    primaries = np.uint8([[[255, 0, 0], [0, 255, 0], [0, 0, 255]]])
    assert read_frame(primaries).tolist() == [[76, 150, 29]]


@pytest.mark.parametrize(
    "recode",
    [
        lambda rgb: rgb / 255,
        lambda rgb: rgb.astype(np.float32),
        lambda rgb: (rgb / 255).astype(np.float16),
        lambda rgb: rgb.astype(np.uint16) * 257,
        lambda rgb: np.rint(rgb / 255 * 1023).astype(np.uint16),
        lambda rgb: np.rint(rgb / 255 * 4095).astype(">u2"),
        lambda rgb: rgb.astype(np.int64),
        lambda rgb: np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)]),
        np.asfortranarray,
        Image.fromarray,
    ],
)
def test_every_array_form_gives_the_same_frame(picture, recode):
    np.testing.assert_array_equal(read_frame(recode(picture)), read_frame(picture))


@pytest.mark.parametrize(
    ("name", "mode", "tolerance"),
    [
        ("rgb.png", "RGB", 0),
        ("Gesicht ü 顔.PNG", "RGB", 0),
        ("alpha.png", "RGBA", 0),
        ("grey-alpha.png", "LA", 1),
        ("cmyk.tiff", "CMYK", 0),
        ("plain.TIF", "RGB", 0),
        ("lossless.webp", "RGB", 0),
        ("plain.bmp", "RGB", 0),
        ("cmyk.jpg", "CMYK", 4),
    ],
)
def test_every_file_form_gives_the_same_frame(tmp_path, picture, name, mode, tolerance):
    Image.fromarray(picture).convert(mode).save(
        tmp_path / name, lossless=True, **({"quality": 100} if "jpg" in name else {})
    )
    assert distance(read_frame(tmp_path / name), read_frame(picture)) <= tolerance


def test_a_palette_is_looked_up(tmp_path):
    image = Image.fromarray(np.uint8([[0, 1, 2]]))
    image.putpalette([200, 200, 200, 10, 10, 10, 90, 90, 90])
    image.save(tmp_path / "palette.png", transparency=bytes([255, 254, 255]))
    assert read_frame(tmp_path / "palette.png").tolist() == [[200, 10, 90]]


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("suffix", ["png", "tiff", "pnm", "jp2"])
@pytest.mark.parametrize("color", [False, True])
def test_deep_files(tmp_path, picture, bits, suffix, color):
    source = picture[..., ::-1] if color else read_frame(picture)
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == "jp2" else []
    deep = np.rint(source / 255 * (2**bits - 1)).astype(np.uint16)
    cv2.imwrite(str(tmp_path / f"deep.{suffix}"), deep, lossless)
    np.testing.assert_array_equal(read_frame(tmp_path / f"deep.{suffix}"), read_frame(picture))


@pytest.mark.parametrize(
    ("white", "stated"), [(1023, 65535), (4095, 65535), (1023, 1023), (600, 600), (255, 255)]
)
@pytest.mark.parametrize("magic", ["P3", "P6"])
def test_a_ppm_of_any_depth(tmp_path, magic, white, stated):
    colors = np.uint8([[[255, 0, 51], [102, 204, 153]]])
    values = np.rint(colors / 255 * white).astype(">u2" if stated > 255 else "u1")
    body = values.tobytes() if magic == "P6" else "".join(f"{v}\n" for v in values.flat).encode()
    (tmp_path / "deep.ppm").write_bytes(f"{magic}\n2 1\n{stated}\n".encode() + body)
    np.testing.assert_array_equal(read_frame(tmp_path / "deep.ppm", color=True), colors)


def test_an_opaque_alpha_does_not_set_the_depth():
    assert read_frame(np.uint16([[[1023, 1023, 1023, 65535]]])).tolist() == [[255]]


@pytest.mark.parametrize("name", ["upright", "turned", "mirrored", "10-bit"])
def test_heic_is_read_as_a_viewer_shows_it(name):
    """Each file shows four grey quarters. Two are stored another way round, with tags to say so."""
    frame = read_frame(HEIC / f"{name}.heic")
    assert frame.shape == (64, 96)
    assert distance(frame[16::32, 24::48], [[30, 90], [150, 210]]) <= 2


def test_a_folder_of_heic_photographs_is_a_clip(shared_data):
    first, second = Clip(shared_data / "cases" / "heic").frames()
    assert first.shape == second.shape == (675, 675)
    assert 1 < np.abs(first.astype(int) - second).mean() < 30


@pytest.mark.parametrize("kept", [20, 300, -20])
def test_a_heic_cut_short_is_refused(tmp_path, kept):
    (tmp_path / "cut.heic").write_bytes((HEIC / "upright.heic").read_bytes()[:kept])
    with pytest.raises(InputError, match=r"cut\.heic cannot be read"):
        read_frame(tmp_path / "cut.heic")


@pytest.mark.parametrize("suffix", ["png", "tiff", "webp"])
@pytest.mark.parametrize(
    ("tag", "stored"),
    [
        (2, np.fliplr),
        (3, lambda image: np.rot90(image, 2)),
        (4, np.flipud),
        (5, lambda image: image.swapaxes(0, 1)),
        (6, np.rot90),
        (7, lambda image: np.rot90(image, 2).swapaxes(0, 1)),
        (8, lambda image: np.rot90(image, -1)),
    ],
)
def test_orientation_tags(tmp_path, picture, tag, stored, suffix):
    exif, picture = Image.Exif(), picture[100:120, 140:170]
    exif[0x0112] = tag
    Image.fromarray(stored(picture)).save(tmp_path / f"turned.{suffix}", exif=exif, lossless=True)
    np.testing.assert_array_equal(read_frame(tmp_path / f"turned.{suffix}"), read_frame(picture))


@pytest.mark.parametrize("tag", range(1, 9))
def test_a_jpeg_is_read_as_pillow_reads_it(tmp_path, picture, tag):
    exif = Image.Exif()
    exif[0x0112] = tag
    Image.fromarray(picture).save(tmp_path / "turned.jpg", exif=exif)
    with Image.open(tmp_path / "turned.jpg") as image:
        expected = np.asarray(ImageOps.exif_transpose(image))
    np.testing.assert_array_equal(read_frame(tmp_path / "turned.jpg", color=True), expected)


def test_one_scale_serves_a_whole_clip():
    frames = np.uint16([np.full((8, 8), 4000), np.full((8, 8), 1000)])
    assert [frame[0, 0] for frame in Clip(frames).frames()] == [249, 62]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (np.full((9, 9), np.nan), "NaN"),
        (np.full((9, 9), 1000.0), "values run from"),
        (np.linspace(-1, 1, 81).reshape(9, 9), "values run from"),
        (np.zeros((3, 9, 9)), r"shape \(3, 9, 9\)"),
        (np.zeros((0, 9)), r"shape \(0, 9\)"),
        (None, "got None"),
    ],
)
def test_a_bad_array_says_why(frame, cause):
    with pytest.raises(InputError, match=cause):
        read_frame(frame)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_file_cut_short_is_refused(tmp_path, picture, suffix):
    path = tmp_path / f"cut.{suffix}"
    Image.fromarray(picture).save(path)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(InputError, match=f"cut.{suffix} cannot be read"):
        read_frame(path)


@pytest.mark.parametrize("side", [9_000, 12_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    with pytest.raises(InputError, match="limit"):
        read_frame(tmp_path / "huge.png")


@given(
    arrays.arrays(
        arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=6)
    )
)
def test_any_array_gives_faces_or_a_clear_error(array):
    try:
        outcome = FaceCropper(size=16, detector=None).transform([array]).shape
    except InputError as error:
        outcome = str(error)[:9]
    assert outcome in ((1, 2, 16, 16), "Sample 0:")
