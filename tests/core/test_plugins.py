import subprocess
import sys

import pytest

from tests.core.driver import create, edit

HEAD = "from nova_core.api import *\nfrom nova_core.testing import ScriptedProvider\n"
CHECK = """
class Check(PatchCheck):
    name = "strict"
    def objections(self, workspace, operation):
        {}
@hookimpl
def nova_patch_checks(): return [Check()]
"""
FIX = edit("app.py", "    return 41", "    return 42")


def lay_out(folder, module, source, entry=None):
    info = folder / f"{module}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[nova.plugins]\n{entry or module} = {module}\n")
    (folder / f"{module}.py").write_text(HEAD + source)


@pytest.fixture
def install(tmp_path, monkeypatch):
    modules = []

    def install(module, source, entry=None):
        lay_out(tmp_path / module, module, source, entry)
        monkeypatch.syspath_prepend(tmp_path / module)
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_there", "not_there"),
        ("raise SystemExit(4)", "SystemExit"),
        ("NOVA_API = 2", "built for plugin API 2"),
        ("@hookimpl\ndef nova_providerz(): pass", "nova_providerz"),
        ("@hookimpl\ndef nova_providers(extra): pass", "extra"),
        ("@hookimpl\ndef nova_providers(): return 1 / 0", "ZeroDivisionError"),
        ("@hookimpl\ndef nova_providers(): return ['text']", "where a Provider belongs"),
    ],
)
def test_a_faulty_plugin_is_named_once_and_skipped(nova, install, source, cause):
    install("faulty", source)
    result = nova.fix()
    assert (result.status, result.err.count("Skipped the plugin faulty")) == (0, 1)
    listed = {each["name"]: each for each in nova.run("plugins", "list", "--json").json()}
    assert cause in listed["faulty"]["error"]
    assert listed["builtin"]["hooks"] == ["nova_scanners", "nova_test_runners"]


@pytest.mark.parametrize(
    ("source", "entry"),
    [
        ("", "mock"),
        ("@hookimpl\ndef nova_providers(): return [ScriptedProvider(name='mock')]", None),
    ],
)
def test_two_plugins_with_one_name_are_both_named(nova, install, monkeypatch, source, entry):
    install("twin", source, entry)
    result = nova.run("model", "list")
    assert (result.status, "twin" in result.err, "nova-provider-mock" in result.err) == (
        1,
        True,
        True,
    )
    monkeypatch.setenv("NOVA_DISABLE_PLUGINS", "twin")
    assert nova.run("model", "list").status == 0


def test_a_plugin_that_is_off_is_not_even_imported(nova, install):
    install("loud", "raise RuntimeError")
    nova.configure(plugins={"disabled": ["loud", "paste"]})
    result = nova.run("model", "list")
    assert (result.err, "paste" in result.out, nova.run("--help").err) == ("", False, "")


def test_no_code_comes_from_the_project(nova):
    trap = "open('imported', 'w')"
    lay_out(nova.root, "planted", trap)
    nova.write(dict.fromkeys(["click.py", "git.py", "conftest.py"], trap))
    argv = [sys.executable, "-m", "nova_core", "fix", "x", "--provider", "mock"]
    assert subprocess.run(argv, input=b"", capture_output=True).returncode == 0
    assert not (nova.root / "imported").exists()


@pytest.mark.parametrize(
    ("body", "reason"),
    [("yield 'Not today.'", "Not today."), ("raise KeyError", "the check failed")],
)
def test_a_check_blocks_by_objecting_or_by_failing(nova, install, body, reason):
    install("strict", CHECK.format(body))
    result = nova.land(FIX)
    assert (result.status, reason in result.err, nova.statuses()) == (3, True, ["PREPARED"])


def test_a_required_check_blocks_when_it_is_off(nova, install, monkeypatch):
    install("strict", CHECK.format("return []"))
    nova.write({"nova.toml": 'patches.requiredChecks = ["strict"]'})
    assert nova.land(FIX).status == 0
    monkeypatch.setenv("NOVA_DISABLE_PLUGINS", "strict")
    assert "missing, off or broken" in nova.land(create("b.py", "1")).err


def test_a_plugin_that_the_team_configures_cannot_be_turned_off(nova, install, monkeypatch):
    install("strict", CHECK.format("yield 'No.'"))
    nova.write({"nova.toml": "[plugins.strict]\nlevel = 1"})
    monkeypatch.setenv("NOVA_DISABLE_PLUGINS", "strict")
    assert nova.land(FIX).status == 3


def test_a_chosen_scanner_narrows_what_can_be_asked_for(nova, install):
    source = "class S(Scanner):\n name = 'few'\n def scan(self, root): return ['b.py', '.env']\n"
    install("few", source + "@hookimpl\ndef nova_scanners(): return [S()]")
    nova.configure(scanner="few")
    nova.write({"b.py": "", ".env": ""})
    assert nova.run("context", "files").out == "b.py\n"
    assert "return 41" not in nova.fix({"status": "NEED_FILES", "files": ["app.py"]}).all_sent
