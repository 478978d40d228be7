"""Run Nova on Windows CPython under Wine. Needs Linux, Wine, MinGW and micromamba.

(nothing)       the demo, then the tests that need neither a browser nor an install
quick [ARGS]    the demo, then a few minutes' tests of what differs on Windows
test [ARGS]     all those tests without the demo; ARGS go to pytest
nova [ARGS]     Nova itself, in the working folder
python [ARGS]   the Windows interpreter, in the working folder

Everything is kept in $XDG_CACHE_HOME/nova-wine, which can be deleted at any time. The tests that
need Git are skipped until you unpack Git for Windows there, as prefix/drive_c/Git.
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nova-wine"
PREFIX = CACHE / "prefix"
HOME = PREFIX / "drive_c" / "Python"
PACKAGES = HOME / "Lib" / "site-packages"
PYTHON = r"C:\Python\python.exe"
VERSION = "3.12"
PROJECTS = sorted([*ROOT.glob("nova_*/pyproject.toml"), *ROOT.glob("plugins/*/pyproject.toml")])
SELECTION = "not browser and not install"
QUICK = (
    "chatgpt_plan/test_keyring.py",
    "core/agent/test_running_programs.py::test_a_server_ends_with_nova",
    "core/history/test_rewind.py::test_whatever_a_command_does_is_taken_back_exactly",
    "core/system/test_live_terminal.py",
    "core/system/test_process.py",
    "core/system/test_windows.py",
    "core/visibility",
    "mcp/test_install.py",
    "nova_provider_paste/test_paste.py::test_windows_clipboard_keeps_every_character_and_no_history",
)
COMPILER = "x86_64-w64-mingw32-gcc"
PROGRAMS = {
    "wine": "apt-get install --no-install-recommends wine wine64",
    COMPILER: "apt-get install --no-install-recommends gcc-mingw-w64-x86-64-win32",
    "micromamba": "see its manual, or: conda install -c conda-forge micromamba",
}
# pip judges markers by the host, so what only Windows needs is named here.
WINDOWS_ONLY = ("colorama", "pywin32", "pywin32-ctypes", "tzdata")
TOOLS = ("hypothesis", "pyte", "pytest", "pytest-timeout", "pytest-xdist", *WINDOWS_ONLY)
# Rust extensions such as pydantic-core load bcryptprimitives.dll, which Wine 8 lacks.
RANDOM_DLL = """
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return RtlGenRandom(data, (ULONG)size);
}
"""
# Wine 8 aborts on CopyFile2, and says that it has made a symbolic link when it has made none.
SITE_CUSTOMIZE = """
import _winapi
import os

def symlink(*arguments, **options):
    raise OSError(None, "A required privilege is not held by the client", None, 1314)

os.symlink = symlink  # as Windows answers an ordinary user
del _winapi.CopyFile2
"""


def run(*argv: object, stdin: str = "") -> None:
    words = [str(each) for each in argv]
    done = subprocess.run(words, input=stdin.encode(), env=environment(), check=False)
    if done.returncode:
        sys.exit(f"{words[0]} failed, and said why above. Mend that, then run this again.")


def environment() -> dict[str, str]:
    inherited = {name: each for name, each in os.environ.items() if not name.startswith("PYTHON")}
    return inherited | {
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": os.environ.get("WINEDEBUG", "-all"),
        # With winedevice, each look at a file takes two to three times as long.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=;winedevice.exe=",
        "WINEPATH": r"C:\Python;C:\Python\Library\bin;C:\Git\mingw64\bin",
        "LC_ALL": "C.UTF-8",  # without it Wine can't spell the host's file names
    }


def require(program: str) -> str:
    if not (found := shutil.which(program)):
        sys.exit(f"{program} is missing. To install it: {PROGRAMS[program]}")
    return found


def set_up_python() -> None:
    library = HOME / "bcryptprimitives.dll"
    if library.exists():
        return
    wine, compiler, micromamba = map(require, PROGRAMS)
    print(f"Setting up Windows CPython {VERSION} in {CACHE} ...", flush=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    run(wine, "wineboot", "--init")
    run(wine, "winecfg", "-v", "win10")
    shutil.rmtree(HOME, ignore_errors=True)
    source = ("--override-channels", "--channel", "conda-forge", "--platform", "win-64")
    run(micromamba, "create", "--yes", "--quiet", "--prefix", HOME, *source, f"python={VERSION}")
    # Wine 8 aborts on WMI. Without it, the standard library goes the older way.
    (HOME / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    run(compiler, "-shared", "-o", library, "-x", "c", "-", "-ladvapi32", stdin=RANDOM_DLL)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def stamp(name: str, *inputs: object) -> Path:
    return PACKAGES / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"


def pip_install(*arguments: object) -> None:
    builder = CACHE / "builder"
    pip = (builder / "bin" / "python", "-m", "pip", "install", "-q", "--disable-pip-version-check")
    if not (builder / "ready").exists():
        run(sys.executable, "-m", "venv", builder)
        run(*pip, "hatchling>=1.27", "editables")
        (builder / "ready").touch()
    run(*pip, "--no-compile", "--no-warn-conflicts", "--target", PACKAGES, *arguments)
    shutil.rmtree(PACKAGES / "bin", ignore_errors=True)  # the host's launchers


def set_up_libraries() -> None:
    wanted = (*TOOLS, *third_party())
    if (done := stamp("libraries", wanted)).exists():
        return
    print("Installing libraries for Windows ...", flush=True)
    shutil.rmtree(PACKAGES, ignore_errors=True)
    windows = ("--platform", "win_amd64", "--python-version", VERSION, "--only-binary", ":all:")
    pip_install(*windows, *wanted)
    done.touch()


def set_up_nova() -> None:
    """Install our distributions in editable form, unless nothing has changed since last time."""
    if (done := stamp("nova", ROOT, [path.read_bytes() for path in PROJECTS])).exists():
        return
    print("Installing Nova for Windows ...", flush=True)
    for old in PACKAGES.glob("*nova[-_]*"):
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    editable = (part for path in PROJECTS for part in ("-e", path.parent))
    pip_install("--no-deps", "--no-build-isolation", *editable)
    for link in PACKAGES.glob("*nova*.pth"):
        folders = map(Path, link.read_text("utf-8").splitlines())
        link.write_text("\n".join(map(windows_path, folders)), "utf-8")
    done.touch()


def third_party() -> list[str]:
    projects = [tomllib.loads(path.read_text("utf-8"))["project"] for path in PROJECTS]
    ours = {project["name"] for project in projects}
    wanted = {each for project in projects for each in project["dependencies"]}
    return sorted(each for each in wanted if re.split(r"[^\w.-]", each)[0] not in ours)


def python(*arguments: str, folder: Path | None = None) -> int:
    argv = [require("wine"), PYTHON, *arguments]
    if sys.stdin.isatty() and sys.stdout.isatty():
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program
        return subprocess.run(argv, cwd=folder, env=environment(), check=False).returncode
    # Windows CPython can't start when Wine hands it a plain file as a standard stream.
    with subprocess.Popen(
        argv,
        cwd=folder,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout or ():
            sys.stdout.buffer.write(line)
            sys.stdout.flush()
    return process.returncode


def nova(*arguments: str) -> int:
    return python("-P", "-m", "nova_core", *arguments)


def test(*arguments: str) -> int:
    cache = r"cache_dir=C:\pytest-cache"
    return python("-m", "pytest", "-q", "-o", cache, "-m", SELECTION, *arguments, folder=ROOT)


def quick(*arguments: str) -> int:
    return nova("demo") or test(*(f"tests/{each}" for each in QUICK), *arguments)


def main() -> int:
    actions = {"quick": quick, "test": test, "nova": nova, "python": python}
    actions[""] = lambda *_: nova("demo") or test()
    action, *arguments = sys.argv[1:] or [""]
    if action not in actions:
        sys.exit(f"Usage: python scripts/wine.py [ACTION]\n\n{__doc__}")
    set_up_python()
    (HOME / "Lib" / "sitecustomize.py").write_text(SITE_CUSTOMIZE)
    set_up_libraries()
    set_up_nova()
    return int(actions[action](*arguments))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
