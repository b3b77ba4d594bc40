import os
import subprocess
import sys

import skfer


def run(script, folder):
    environment = os.environ | {
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "XDG_CACHE_HOME": str(folder),
    }
    return subprocess.check_output(
        [sys.executable, "-Bc", script], cwd=folder, env=environment, text=True
    )


def test_importing_loads_no_numba_and_writes_nothing(tmp_path):
    script = (
        "import sys, skfer, skfer.datasets\n"
        "skfer.make_expression_pipeline(), skfer.flow_methods()\n"
        "print('numba' in sys.modules, 'matplotlib' in sys.modules)"
    )
    assert run(script, tmp_path).split() == ["False", "False"]
    assert not list(tmp_path.iterdir())


def test_an_opencv_that_was_half_removed_says_how_to_mend_it(tmp_path):
    (tmp_path / "cv2").mkdir()
    (tmp_path / "cv2" / "__init__.py").touch()
    script = (
        "import skfer\n"
        "for name in 'FaceCropper', 'OpticalFlow', 'HOF', 'track_expressions', 'load_model':\n"
        "    try: getattr(skfer, name)\n"
        "    except ImportError as error: print(error)"
    )
    assert run(script, tmp_path).count("pip uninstall -y opencv-python") == 5


def test_every_public_name_exists():
    assert all(getattr(skfer, name) for name in skfer.__all__)


def test_the_plugins_helpers_load_no_numba(tmp_path):
    script = "import sys, skfer.plugin\nprint('numba' in sys.modules)"
    assert run(script, tmp_path).strip() == "False"
