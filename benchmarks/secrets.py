"""The built-in secret detector: recall, false alarms and speed.

Run as `python -m benchmarks.secrets`. The clean packages are fetched with pip.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from importlib.util import find_spec
from pathlib import Path

from nova_core.api import SecretDetector, decode_text
from nova_secrets_builtin.detector import BuiltinDetector

CORPUS_TOOLS = Path(__file__).resolve().parents[2] / "shared" / "bench" / "secrets"
CLEAN_PACKAGES = [
    "django==6.1.3",
    "rich==15.0.0",
    "sqlalchemy==2.1.9",
    "authlib==1.9.6",
    "paramiko==5.1.0",
    "requests==2.34.2",
]
MEGABYTE = 1_000_000
FRAGMENTS = [
    *("a", " ", '"', "key", "eyJ", "sk-", "://a:", "curl -u ", "cookie: ", "password="),
    *("password ", 'password="', "<password>", "a=1;pw={", "BEGIN PRIVATE KEY----- Comment: "),
    *("password,", "a, password = (", 'users = ["', "insert into t (", "senha: "),
    *('{"name":"token",', "--token ", "passwords = [", "pwd:\n"),
]

Files = dict[str, str]


def run_python(*arguments: str | Path) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def flagged_lines(detector: SecretDetector, files: Files, root: Path) -> set[tuple[str, int]]:
    return {
        (path, text.count("\n", 0, finding.start) + 1)
        for path, text in files.items()
        for finding in detector.find(text, path, root)
    }


def cpu_seconds(detector: SecretDetector, files: Files, root: Path) -> float:
    start = time.process_time()
    for path, text in files.items():
        list(detector.find(text, path, root))
        list(detector.doubtful(text, path, root))
    return max(time.process_time() - start, 1e-6)


def measure_corpus(detectors: list[SecretDetector], folder: Path) -> None:
    seed = random.randrange(1000, 1_000_000)
    corpus, report = folder / "corpus", folder / "findings.jsonl"
    run_python(CORPUS_TOOLS / "make_corpus.py", corpus, "--seed", str(seed))
    root = corpus / "files"
    paths = filter(Path.is_file, root.rglob("*"))
    files = {path.relative_to(root).as_posix(): decode_text(path.read_bytes()) for path in paths}
    print(f"Corpus, seed {seed} (target: recall 95%, 8 false alarms; best peer: 89.5%, 22)")
    for detector in detectors:
        lines = flagged_lines(detector, files, root)
        report.write_text("\n".join(json.dumps({"file": f, "line": n}) for f, n in lines))
        score = run_python(CORPUS_TOOLS / "score.py", corpus / "labels.jsonl", report)
        print(f"  {detector.name:15} {score.splitlines()[-1].removeprefix('TOTAL ')}")


def clean_files(folder: Path) -> Files:
    wheels = ("--no-deps", "--only-binary", ":all:", "--python-version", "3.13")
    run_python("-m", "pip", "download", "-q", *wheels, "-d", folder, *CLEAN_PACKAGES)
    files = {}
    for wheel in sorted(folder.glob("*.whl")):
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                is_text = name.endswith((".py", ".js", ".html", ".css", ".txt"))
                if is_text and not re.search(r"(?:^|/)test(?:s|ing)?/|dist-info/", name):
                    files[name] = decode_text(archive.read(name))
    return {name: text for name, text in files.items() if text}


def measure_clean(detectors: list[SecretDetector], files: Files, root: Path) -> None:
    size = sum(len(text.encode()) for text in files.values()) / MEGABYTE
    line = {"line.js": " ".join("".join(files.values()).split())[:MEGABYTE]}
    print(f"Clean code, {len(files):,} files, {size:.1f} MB")
    print("(target: 10 alarms per 1,000 files and 5 MB/s; Gitleaks: 9.3 and 1.4)")
    for detector in detectors:
        alarms = len(flagged_lines(detector, files, root)) * 1000 / len(files)
        masks = sum(len(list(detector.doubtful(text, path, root))) for path, text in files.items())
        speed = size / cpu_seconds(detector, files, root)
        on_line = 1 / cpu_seconds(detector, line, root)
        print(
            f"  {detector.name:15} {alarms:.1f} alarms and {masks * 1000 / len(files):.1f} doubtful"
            f" values per 1,000 files, {speed:.1f} MB/s, "
            f"{on_line:.1f} MB/s as one 1 MB line"
        )


def measure_hostile(detector: SecretDetector, root: Path) -> None:
    print("One fragment repeated on a 1 MB line (target: 5 MB/s; linear time is a ratio of 4)")
    for fragment in FRAGMENTS:
        _warm_up, quarter, whole = (
            cpu_seconds(detector, {"line.txt": fragment * (size // len(fragment))}, root)
            for size in (1000, MEGABYTE // 4, MEGABYTE)
        )
        print(f"  {fragment!r:36} {1 / whole:6.1f} MB/s, {whole / quarter:.1f} times a quarter's")


def main() -> None:
    if not CORPUS_TOOLS.is_dir():
        print("The secrets benchmark needs the corpus generator in ../shared/bench/secrets.")
        return
    detectors: list[SecretDetector] = [BuiltinDetector()]
    if find_spec("nova_secrets_kingfisher"):
        from nova_secrets_kingfisher.detector import KingfisherDetector

        detectors.append(KingfisherDetector())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure_corpus(detectors, folder)
        measure_clean(detectors, clean_files(folder), folder)
        measure_hostile(detectors[0], folder)


if __name__ == "__main__":
    main()
