"""Sets up .venv on first use, then runs sumkit or its tests. Needs only Python 3.14 or later.

python3 start.py summarize examples/harbour-report.md    any sumkit command
python3 start.py test                                    the tests; further arguments go to pytest
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "constraints.txt"
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
# A file's tests share servers and models, so they stay in one process.
IN_PARALLEL = ("--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile")


def pip_install(*arguments: object, silent: bool = False) -> bool:
    command = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        *map(str, arguments),
    ]
    errors = subprocess.DEVNULL if silent else None
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, stderr=errors).returncode == 0


def install_cpu_torch() -> None:
    """On Linux, plain `torch` brings gigabytes of CUDA libraries, which only an NVIDIA GPU can use."""
    if sys.platform != "linux" or shutil.which("nvidia-smi"):
        return
    (pin,) = re.findall(r"^torch==.+", CONSTRAINTS.read_text(), re.MULTILINE)
    build = ["--no-deps", f"{pin}+cpu"]
    # The indexes that pip is set up with come first: they may be a mirror, or all that can be reached.
    if not (pip_install(*build, silent=True) or pip_install(*build, "--retries=1", "-i", TORCH_CPU_INDEX)):
        print("PyTorch's CPU build is out of reach, so the larger CUDA build is used.", file=sys.stderr)


def is_usable() -> bool:
    """Whether the environment has pip, and the same release of Python as this script."""
    if not PYTHON.exists():
        return False
    pip = subprocess.run([PYTHON, "-m", "pip", "-V"], capture_output=True, text=True)
    return f"(python {sys.version_info.major}.{sys.version_info.minor})" in pip.stdout


def set_up(extras: str) -> None:
    stamp = ENVIRONMENT / f"installed-{extras}"
    wanted = hashlib.sha256(CONSTRAINTS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing sumkit[{extras}] in {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if not is_usable():
        venv.create(ENVIRONMENT, clear=True, with_pip=True)
    install_cpu_torch()
    # Compiling every module takes minutes, and Python does so itself for those that it imports.
    lazily = [] if sys.dont_write_bytecode else ["--no-compile"]
    if not pip_install(*lazily, "--constraint", CONSTRAINTS, "--editable", f"{ROOT}[{extras}]"):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 14):  # noqa: UP036
        sys.exit("sumkit needs Python 3.14 or later.")
    if arguments[:1] == ["test"]:
        ray = ",ray" if sys.version_info < (3, 15) else ""  # Ray has no build for 3.15.
        set_up(f"models,documents,llm,hub{ray},langchain,llamaindex,mcp,dev")
        return subprocess.call([str(PYTHON), "-m", "pytest", *IN_PARALLEL, *arguments[1:]], cwd=ROOT)
    set_up("models,documents,llm,mcp")
    return subprocess.call([str(PYTHON), "-m", "sumkit", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
