"""Access to the parts of OpenCV that differ between builds, and to its thread pool."""

from typing import Any

import cv2

from skfer._serial import ThreadSetting


def contrib(name: str) -> Any:
    """Return `cv2.<name>`, or explain why this OpenCV lacks it."""
    if not hasattr(cv2, name):
        raise wrong_build(f"cv2.{name}")
    return getattr(cv2, name)


def wrong_build(lacking: str) -> ImportError:
    return ImportError(
        f"This OpenCV has no {lacking}. skfer needs opencv-contrib-python-headless, and "
        "installing or removing another OpenCV wheel has probably damaged it. Run `pip uninstall "
        "-y opencv-python opencv-python-headless opencv-contrib-python "
        "opencv-contrib-python-headless`, then "
        '`pip install --prefer-binary "opencv-contrib-python-headless!=5.0.*"`.'
    )


# Removing another OpenCV wheel leaves an empty `cv2`, and this is the first use of it.
serial_opencv = ThreadSetting(contrib("getNumThreads"), contrib("setNumThreads")).serial
