"""How a command that names a skill's files is rewritten, for each family of shells."""

from pathlib import PurePosixPath

import pytest

from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.project.resources import Resources
from nova_core.system.shell import Shell
from nova_skills.scripts.guide import SkillGuide


def place(own, shell, line):
    return SkillGuide().place(own, line, (), shell, own.project_root)


@pytest.fixture
def own(tmp_path):
    folder = tmp_path.resolve() / "Ann O'Neil & co" / "pdf"
    for name in ("scripts/fill.py", "assets/form.txt", "README.md", "make", "tool.py"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("")
    (tmp_path / "project").mkdir()
    return Resources(ProjectFiles(tmp_path / "project", guide=SkillGuide, warn=print), str(folder))


@pytest.mark.parametrize("name", ["sh", "cmd", "powershell"])
@pytest.mark.parametrize(
    "start",
    [
        "python scripts/fill.py",
        "python .\\scripts\\fill.py",
        'python "%SKILL_DIR%\\scripts\\fill.py"',
        'python "$env:CLAUDE_SKILL_DIR"/scripts/fill.py',
        "python <path-to-skill>/scripts/fill.py",
        "python /mnt/skills/public/pdf/scripts/fill.py",
        "./scripts/fill.py",
    ],
)
def test_the_shell_reads_the_true_paths_back(own, name, start):
    shell = Shell(name)
    placed = place(own, shell, f'{start} "my form.pdf" --from=assets/form.txt')
    script, form = own.folder / "scripts/fill.py", own.folder / "assets/form.txt"
    assert shell.split(placed.command) == ("python", str(script), "my form.pdf", f"--from={form}")


@pytest.mark.parametrize(
    "line",
    [
        "make test",
        "git checkout -m README.md",
        "python -m pytest README.md",
        "python gen.py README.md > assets/new.txt",
        "mkdir scripts assets",
        'git commit -m "Mend scripts/fill.py"',
        "cat $HOME/scripts/fill.py $BASE_DIR/tool.py /tmp/pdf/tool.py",
        "npm run pdf:build",
        "uv run -q pytest tool.py",
        "echo $" + "a_" * 40,
    ],
)
def test_other_words_are_left_alone(own, line):
    placed = place(own, Shell("sh"), line)
    assert (placed.command, placed.version) == (line, "")


@pytest.mark.parametrize(
    "start",
    [
        "python -X utf8",
        "timeout 60 python",
        "env A=1 python -W ignore",
        "poetry run python",
        "uv run --with pypdf --python 3.12",
        "powershell -ExecutionPolicy Bypass -File",
    ],
)
def test_options_and_launchers_do_not_hide_which_word_is_the_script(own, tmp_path, start):
    (tmp_path / "project/tool.py").write_text("")
    shell = Shell("sh")
    placed = place(own, shell, f"{start} tool.py tool.py")
    assert shell.split(placed.command)[-2:] == (str(own.folder / "tool.py"), "tool.py")


@pytest.mark.parametrize("name", ["sh", "cmd", "powershell"])
@pytest.mark.parametrize("path", ["assets/form.txt", "assets/", "assets/."])
def test_a_copy_goes_from_the_folder_to_the_project(own, name, path):
    shell = Shell(name)
    placed = place(own, shell, f"rsync -r {path} site")
    source = str(own.folder / path) + path.removeprefix(PurePosixPath(path).as_posix())
    assert shell.split(placed.command) == ("rsync", "-r", source, "site")


@pytest.mark.parametrize("name", ["sh", "cmd", "powershell"])
def test_a_glob_is_the_folders_unless_it_fits_the_project(own, tmp_path, name):
    shell, line = Shell(name), "cp assets/*.txt ."
    whole = shell.join(["cp", str(own.folder / "assets/*.txt"), "."])
    open_ended = shell.join(["cp", str(own.folder)]) + "/assets/*.txt ."
    assert place(own, shell, line).command == (open_ended if name == "sh" else whole)
    (tmp_path / "project/assets").mkdir()
    (tmp_path / "project/assets/ours.txt").write_text("")
    own = Resources(
        ProjectFiles(tmp_path / "project", guide=SkillGuide, warn=print), str(own.folder)
    )
    assert place(own, shell, line).command == line


def test_an_endless_command_is_refused_but_its_inline_text_is_not(own):
    shell, words = Shell("sh"), "uv run -m x " * 8000
    with pytest.raises(NovaError, match="more than 1,000 words"):
        place(own, shell, words)
    assert place(own, shell, f"cat <<EOF\n{words}\nEOF").command.count("uv") == 8000


@pytest.mark.parametrize("line", ["python {baseDir}/../other/x.py", "cat pdf:/.env"])
def test_the_label_leads_to_nothing_outside_or_hidden(own, line):
    with pytest.raises(NovaError, match="refused"):
        place(own, Shell("sh"), line)


def test_the_real_place_is_taken_out_of_output_however_it_is_spelled(own):
    windows = str(own.folder / "a.py").replace("/", "\\")
    text = f"{own.folder.as_posix()}/a.py {windows} {windows.replace(chr(92), chr(92) * 2)}"
    assert place(own, Shell("sh"), "ls").for_model(text) == "pdf:/a.py pdf:/a.py pdf:/a.py"
