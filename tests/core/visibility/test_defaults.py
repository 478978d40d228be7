"""What Nova hides by itself: trees that a tool made, and settings files with real values."""

import subprocess

import pytest


def track(folder, *paths):
    for words in (["init", "-q"], ["add", "-f", *paths]):
        subprocess.run(["git", *words], cwd=folder, check=True)


@pytest.mark.parametrize(
    "names",
    [
        "src/main/java/shop/vendor/Vendor.java pom.xml",
        "src/pages/Vendor/List.tsx package.json",
        "app/views/vendor/index.html.erb Gemfile",
        "src/commands/build/index.js package.json",
        "internal/build/build.go go.mod",
        "build/release.ps1",
        "build/webpack.base.conf.js package.json",
        "vendor/models.py manage.py",
        "docs/build/intro.md",
    ],
)
def test_source_in_a_folder_with_a_tool_s_name_is_visible(project, names):
    files = project(names)
    assert files.paths() == sorted(names.split())
    assert files.why(names.split()[0]) is None


@pytest.mark.parametrize(
    "names",
    [
        "vendor/github.com/a/b.go vendor/modules.txt",
        "vendor/acme/log/Log.php vendor/autoload.php",
        "vendor/bundle/ruby/a.rb",
        "static/vendor/chart/chart.js",
        "build/lib/app/a.py",
        "native/build/config.c native/build/CMakeCache.txt",
        "web/dist/index.js web/package.json",
        "dist/index.d.ts dist/index.js",
    ],
)
def test_a_vendored_or_built_tree_is_hidden(project, names):
    files = project(names)
    assert files.paths() == [name for name in names.split() if name.endswith("package.json")]
    assert "Nova's defaults" in files.why(names.split()[0])


@pytest.mark.git
def test_what_git_tracks_is_source_unless_a_tool_s_traces_are_committed_too(project, tmp_path):
    own, vendored = ["build/icons/app.svg", "dist/notes.txt"], ["vendor/modules.txt", "vendor/a/a"]
    project(" ".join([*own, *vendored, "dist/app.whl"]))
    track(tmp_path, *own, *vendored)
    assert project().paths() == own


def test_gitignore_still_hides_a_folder_that_looks_like_source(project):
    assert project("build/made.py", {".gitignore": "build/"}).paths() == [".gitignore"]


def test_samples_of_settings_files_are_visible_and_real_ones_are_not(project):
    samples = """.env.example .env.template .env-sample .env_template .env.dist .ENV.Tmpl .env.tpl
        .env.local.template .env.production.sample template.env app.example.env""".split()  # noqa: SIM905
    real = ".env .env.local .env-prod .env.template.local .env.example.bak .env.distant prod.env"
    files = project(" ".join([*samples, real]))
    assert files.paths() == sorted(samples)
    assert files.protected(".env.template").is_file()
