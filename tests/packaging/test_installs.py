"""Real builds, and real installs into clean environments outside the checkout."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from nova_core import __version__
from tests.chatgpt_plan.person import consenting_browser
from tests.chatgpt_plan.stand_in import OpenAI
from tests.core.driver import edit, need, patch
from tests.webchat.stand_in import StandIn, require_browser

pytestmark = [pytest.mark.install, pytest.mark.git]

ROOT = Path(__file__).parents[2]
OPTIONAL = {"nova-secrets-detect", "nova-secrets-kingfisher"}
REPLIES = [need("app.py"), patch(edit("app.py", "    return 41", "    return 42"))]


def run(*argv, **options):
    done = subprocess.run(
        list(map(str, argv)), input="", capture_output=True, encoding="utf-8", **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment:
    def __init__(self, folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.folder = folder
        self.bin = folder / ("Scripts" if os.name == "nt" else "bin")

    def pip(self, *arguments):
        return run(sys.executable, "-m", "pip", "--python", self.folder, *arguments)

    def install(self, *what):
        """Install, and check that pip sought none of Nova's own names on an index."""
        log = self.pip("install", "-vv", "--no-compile", *what)
        sought = re.findall(r"to search for versions of ([\w-]+)", log)
        assert sought, "pip's log no longer says what it looks up"
        assert not [name for name in sought if name.startswith("nova")]

    def nova(self, *arguments):
        return run(self.bin / "nova", *arguments)

    def providers(self):
        return [each["name"] for each in json.loads(self.nova("model", "list", "--json"))]

    def fix_and_undo(self, project, *flags):
        self.nova("fix", "Make it 42", "--approve", "write", *flags)
        assert "42" in project.read("app.py")
        self.nova("undo", "--yes")
        assert "41" in project.read("app.py")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout as a clone of it would be, uncommitted work included."""
    copy = tmp_path_factory.mktemp("my source")
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-m", "all", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheels(source, tmp_path_factory):
    """Each wheel is built from its sdist, which proves both."""
    out = tmp_path_factory.mktemp("dist")
    projects = [source, *source.glob("nova_*/"), *source.glob("plugins/*/")]
    for project in projects:
        quick = ("--no-isolation", "--skip-dependency-check")
        run(sys.executable, "-m", "build", *quick, "--outdir", out, project)
    assert len(list(out.glob("*.tar.gz"))) == len(list(out.glob("*.whl"))) == len(projects)
    return {path.name.partition("-")[0]: path for path in out.glob("*.whl")}


def test_no_wheel_holds_a_local_path(wheels, source):
    for path in wheels.values():
        with ZipFile(path) as wheel:
            content = b"".join(map(wheel.read, wheel.namelist()))
        assert b" @ file:" not in content, path
        assert os.fsencode(source) not in content, path


def test_the_core_and_the_sites_share_one_backend():
    backends = [path.read_bytes() for path in ROOT.glob("nova_*/build_backend.py")]
    assert (len(backends), len(set(backends))) == (4, 1)
    deeper = ROOT / "plugins/nova_provider_chatgpt_plan/build_backend.py"
    assert deeper.read_bytes() == backends[0].replace(b"../", b"../../")


@pytest.mark.parametrize("sites", [[], ["nova_provider_claude"]])
def test_the_cores_folder_brings_the_secret_detector(source, nova, tmp_path, sites):
    environment = Environment(tmp_path / "env")
    environment.install(*(source / folder for folder in ("nova_core", *sites)))
    assert environment.providers() == (["claude-web", "paste"] if sites else [])
    nova.write({"settings.py": f'password = "{secrets.token_hex(8)}"'})
    with pytest.raises(AssertionError, match=r"settings\.py:1: password"):
        environment.nova("secrets", "scan")
    assert "scripted" in environment.nova("demo")

    environment.pip("uninstall", "--yes", "nova-secrets-builtin")
    with pytest.raises(AssertionError, match="'builtin' is missing, off or broken"):
        environment.nova("secrets", "scan")


def test_a_cached_wheel_takes_no_strangers_package_for_ours(source, tmp_path):
    (index := tmp_path / "index").mkdir()
    for folder in (*source.glob("nova_*/"), *source.glob("plugins/*/")):
        for version in (__version__, "99"):
            name = f"{folder.name}-{version}"
            with ZipFile(index / f"{name}-py3-none-any.whl", "w") as wheel:
                about = f"Metadata-Version: 2.1\nName: {folder.name}\nVersion: {version}\n"
                wheel.writestr(f"{name}.dist-info/METADATA", about)
                wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
                wheel.writestr(f"{name}.dist-info/RECORD", "")
    environment = Environment(tmp_path / "env")
    environment.install("hatchling")
    commit = run("git", "rev-parse", "HEAD", cwd=source).strip()
    install = ("install", "--no-build-isolation", "--cache-dir", tmp_path / "cache", "--no-index")
    install += ("--find-links", index, f"git+{source.as_uri()}@{commit}#egg=nova-suite")
    environment.pip(*install, "--no-deps")
    environment.pip("uninstall", "--yes", "nova-suite")
    with pytest.raises(AssertionError, match=r"(?s)Using cached nova_suite.*No matching dist"):
        environment.pip(*install)
    assert "nova" not in environment.pip("list")


@pytest.mark.browser
def test_the_umbrella_installs_from_a_git_url_and_does_the_main_job(
    source, nova, tmp_path, monkeypatch, request
):
    environment = Environment(tmp_path / "env")
    # One build environment for all. The next test builds each distribution in its own.
    environment.install("hatchling")
    environment.install("--no-build-isolation", f"git+{source.as_uri()}")
    plugins = json.loads(environment.nova("plugins", "list", "--json"))
    expected = {
        path.name.replace("_", "-") for path in (*source.glob("nova_*"), *source.glob("plugins/*"))
    }
    assert {each["distribution"] for each in plugins} == expected - OPTIONAL
    assert not [each for each in plugins if "error" in each]
    (tmp_path / "scenario.json").write_text(json.dumps(REPLIES))
    monkeypatch.setenv("NOVA_MOCK_SCENARIO", str(tmp_path / "scenario.json"))
    environment.fix_and_undo(nova, "--provider", "mock")
    assert run(environment.bin / "nova-agent", "--version") == environment.nova("--version")

    openai = OpenAI()
    request.addfinalizer(openai.stop)
    openai.replies += REPLIES
    nova.configure(providers={"chatgpt-plan": openai.settings})
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("BROWSER", consenting_browser(tmp_path))
    environment.nova("login")
    environment.fix_and_undo(nova)
    assert not openai.faults


@pytest.mark.browser
def test_core_alone_then_with_a_sites_folder_then_without_it(
    source, wheels, nova, tmp_path, private_home
):
    require_browser()
    environment = Environment(tmp_path / "env")
    environment.install(wheels["nova_core"], wheels["nova_secrets_builtin"])
    assert "playwright" not in environment.pip("list").lower()
    assert "scripted" in environment.nova("demo")
    assert "pip install" in environment.nova("model", "list")
    with pytest.raises(AssertionError, match="No provider is installed"):
        environment.nova("fix", "anything")

    nova.write({"nova.toml": 'browser.executablePath = "theirs"'})
    assert "browser.executablePath" in environment.nova("trust", "--yes")
    (nova.root / "nova.toml").unlink()

    environment.install(source / "nova_core", source / "nova_provider_claude")
    assert environment.providers() == ["claude-web", "paste"]
    assert "@ file:" not in "".join(
        path.read_text("utf-8") for path in environment.folder.rglob("nova_*.dist-info/METADATA")
    )
    with StandIn("claude", REPLIES) as site:
        site.write_config(private_home)
        environment.fix_and_undo(nova, "--provider", "claude")
        assert "return 41" in site.received[1]

    environment.pip("uninstall", "--yes", "nova-provider-claude")
    assert environment.providers() == ["paste"]
