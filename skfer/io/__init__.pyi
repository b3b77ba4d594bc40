from ._arrays import as_faces, as_flows, check_same_size, is_flow_valued
from ._clips import (
    Clip,
    about,
    as_clips,
    as_samples,
    frames_of_clip,
    is_named_neutral,
    list_frames,
    names_clips,
    renamed,
)
from ._flo import read_flow, write_flow
from ._frames import IMAGE_SUFFIXES, FrameReader, existing, is_path, list_files, read_frame
from ._landmarks import WithLandmarks, read_landmarks
from ._row_files import RowFile, RowWriter
from ._table_reader import MAX_TABLE_BYTES, NoHeaderError, has_header, read_table
from ._tables import to_csv
from ._video import read_video, stated_duration
from ._video_writer import VIDEO_SUFFIXES, write_video

__all__ = [
    "IMAGE_SUFFIXES",
    "MAX_TABLE_BYTES",
    "VIDEO_SUFFIXES",
    "Clip",
    "FrameReader",
    "NoHeaderError",
    "RowFile",
    "RowWriter",
    "WithLandmarks",
    "about",
    "as_clips",
    "as_faces",
    "as_flows",
    "as_samples",
    "check_same_size",
    "existing",
    "frames_of_clip",
    "has_header",
    "is_flow_valued",
    "is_named_neutral",
    "is_path",
    "list_files",
    "list_frames",
    "names_clips",
    "read_flow",
    "read_frame",
    "read_landmarks",
    "read_table",
    "read_video",
    "renamed",
    "stated_duration",
    "to_csv",
    "write_flow",
    "write_video",
]
