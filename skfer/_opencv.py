"""Access to the parts of OpenCV that differ between builds, and to its thread pool."""

from typing import Any

import cv2

from skfer._serial import ThreadSetting

serial_opencv = ThreadSetting(cv2.getNumThreads, cv2.setNumThreads).serial


def contrib(name: str) -> Any:
    """Return `cv2.<name>`, or explain why this OpenCV lacks it."""
    if not hasattr(cv2, name):
        raise wrong_build(f"cv2.{name}")
    return getattr(cv2, name)


def wrong_build(lacking: str) -> ImportError:
    return ImportError(
        f"This OpenCV has no {lacking}. skfer needs opencv-contrib-python-headless, and "
        "another OpenCV wheel has probably overwritten it. Run `pip uninstall -y opencv-python "
        "opencv-python-headless opencv-contrib-python opencv-contrib-python-headless`, then "
        "`pip install opencv-contrib-python-headless`."
    )
