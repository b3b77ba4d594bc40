"""How the public datasets lie on disk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from skfer._labels import BASIC_EXPRESSIONS, NEUTRAL
from skfer.datasets import _annotations
from skfer.datasets._tree import IMAGE, VIDEO, Entry, Tree


@dataclass(frozen=True)
class Layout:
    """One dataset's files.

    Attributes
    ----------
    example : a path in the dataset, for error messages.
    pattern : matches the end of a path. Its named fields identify the clip, and become columns. A
        `frame` field numbers the frames of one clip; `copy` tells apart copies of one clip.
    labels : from the `label` field to a name; None keeps the field as it is.
    prefer : fields of which one value is loaded: this one, if the copy at hand has it.
    annotate : completes the clips from other files.
    aliases : misnamed files, and what they should be called.
    cohort : shared by datasets that show the same people.
    """

    title: str
    example: str
    pattern: str
    labels: Mapping[str, str] | None = None
    prefer: Mapping[str, str] = field(default_factory=dict)
    annotate: Callable[[list[Entry], Tree], None] | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    cohort: str = ""

    def as_stills(self) -> "Layout":
        """A dataset of photographs without its pairing, so that the neutral ones are a class."""
        if self.annotate is not _annotations.pair_with_neutral:
            return self
        return replace(self, annotate=None, labels={**(self.labels or {}), "ne": NEUTRAL})


def _coded(codes: str, names: str | tuple[str, ...] = BASIC_EXPRESSIONS) -> dict[str, str]:
    return dict(zip(codes.split(), names.split() if isinstance(names, str) else names, strict=True))


_SPELLED = _coded(" ".join(BASIC_EXPRESSIONS))
_KDEF = _coded("an di af ha sa su")

LAYOUTS = {
    "ckplus": Layout(
        "CK+",
        "cohn-kanade-images/S005/001/S005_001_00000011.png",
        _annotations.CKPLUS_FRAME + IMAGE,
        _coded("0 1 2 3 4 5 6 7", "neutral anger contempt disgust fear happiness sadness surprise"),
        annotate=_annotations.read_ckplus_files,
    ),
    "kdef": Layout(
        "KDEF",
        "AF01/AF01ANS.JPG",
        r"(?P<series>[AB])(?P<subject>[FM]\d\d)(?P<label>AF|AN|DI|HA|NE|SA|SU)(?P<angle>[FH][LR]|S)"
        + IMAGE,
        _KDEF,
        prefer={"angle": "s"},
        annotate=_annotations.pair_with_neutral,
        aliases={"AF31V": "AF31SAHL", "AM31H": "AM31SUHR"},
        cohort="KDEF",
    ),
    "kdef-dyn": Layout(
        "KDEF-dyn",
        "1_Neutral-Happiness/F01-NE-HA.mp4",
        r"[^/]*Neutral[-_ ](?P<label>[a-z]+)/[^/]*?(?P<subject>[FM]\d\d)[^/]*" + VIDEO,
        _SPELLED,
        cohort="KDEF",
    ),
    "jaffe": Layout(
        "JAFFE",
        "jaffedbase/KA.AN1.39.tiff",
        r"(?P<subject>[A-Z]{2})[.-](?P<label>AN|DI|FE|HA|NE|SA|SU)(?P<take>\d)(?:\.\d+)?" + IMAGE,
        _coded("an di fe ha sa su"),
        annotate=_annotations.pair_with_neutral,
    ),
    "oulu-casia": Layout(
        "Oulu-CASIA",
        "VL/Strong/P012/Anger/000.jpeg",
        r"(?:(?P<camera>VL|NI)(?:[^/]*(?P<cropped>crop))?[^/]*/)?"
        r"(?:(?P<light>Strong|Weak|Dark)/)?"
        r"(?P<subject>P\d{3})/(?P<label>[a-z]+)/(?P<frame>\d+)" + IMAGE,
        _SPELLED,
        prefer={"camera": "vl", "light": "strong", "cropped": ""},
    ),
    "mmi": Layout(
        "MMI",
        "Sessions/2/S001-002.avi",
        r"(?P<subject>S\d{3})-(?P<take>\d{3}[^/]*)" + VIDEO,
        _coded("1 2 3 4 5 6"),
        annotate=_annotations.read_mmi_files,
    ),
    "adfes": Layout(
        "ADFES",
        "M07-Joy-Face Forward.mpeg",
        r"(?P<subject>[FM]\d\d)-(?P<label>[a-z]+)-(?P<view>(?:Face|Turn)[^/.]*)" + VIDEO,
        _SPELLED
        | _coded(
            "joy contempt pride neutral embarrass embarrassment",
            "happiness contempt pride neutral embarrassment embarrassment",
        ),
        prefer={"view": "faceforward"},
    ),
    "ravdess": Layout(
        "RAVDESS",
        "Actor_01/01-01-06-01-02-01-01.mp4",
        r"(?P<copy>0[12])-(?P<channel>0[12])-(?P<label>0\d)-(?P<intensity>0[12])-"
        r"(?P<statement>0[12])-(?P<repetition>0[12])-(?P<subject>\d\d)" + VIDEO,
        _coded(
            "01 02 03 04 05 06 07 08", "neutral calm happiness sadness anger fear disgust surprise"
        ),
    ),
    "casme2": Layout(
        "CASME II",
        "CASME2_RAW_selected/sub01/EP02_01f/img46.jpg",
        r"(?P<subject>sub\d+)/(?P<take>EP[^/]+)/(?P<cropped>reg_)?img(?P<frame>\d+)" + IMAGE,
        prefer={"cropped": ""},
        annotate=_annotations.read_coding_sheet,
    ),
    "samm": Layout(
        "SAMM",
        "SAMM/006/006_1_2/006_05562.jpg",
        r"(?P<take>(?P<subject>\d{3})_\d+_\d+)/\d{3}_(?P<frame>\d+)" + IMAGE,
        annotate=_annotations.read_coding_sheet,
    ),
}
