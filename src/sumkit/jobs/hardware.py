"""The cores and GPU that this process may use."""

import os
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from sumkit.parallel import worker_count

_GPU_DEVICE_FILES = ("/dev/nvidiactl", "/dev/kfd")  # NVIDIA's and AMD's


def usable_cores() -> int:
    """The cores that this process may use. Schedulers such as Ray state them in OMP_NUM_THREADS."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    return worker_count(int(stated) if stated.isdecimal() and int(stated) else None)


def has_gpu() -> bool:
    """Whether there is a GPU driver, and a GPU that torch can use if torch is installed."""
    # Importing torch takes seconds, so the driver is looked for first.
    if not (shutil.which("nvidia-smi") or any(Path(file).exists() for file in _GPU_DEVICE_FILES)):
        return False
    return find_spec("torch") is None or import_module("torch").cuda.is_available()
