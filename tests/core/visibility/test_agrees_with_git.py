import random
import subprocess

import pytest

from nova_core.visibility.paths import printable

pytestmark = pytest.mark.git

NAMES = ["a", "b", "ab", "B.c", "é", "x y", "[a]"]
GLOBS = [*NAMES, "*", "**", "?", "a*", "*.c", "[a-b]", "[!a]*", "[[:alpha:]]b", r"\[a]", "??"]


def git(folder, *words, text=""):
    done = subprocess.run(["git", *words], cwd=folder, input=text.encode(), capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return set(done.stdout.decode().split("\0")) - {""}


def rule(chance):
    glob = "/".join(chance.choices(GLOBS, k=chance.choice([1, 1, 2, 3])))
    return chance.choice(["", "", "!", "/", "!/"]) + glob + chance.choice(["", "", "/", " "])


@pytest.mark.parametrize("seed", range(40))
def test_random_trees_and_rules(project, tmp_path, seed):
    chance = random.Random(seed)
    paths = {"/".join(chance.choices(NAMES, k=chance.randint(2, 4))) for _ in range(60)}
    paths = sorted(p for p in paths if not any(other.startswith(p + "/") for other in paths))
    homes = [".gitignore", ".git/info/exclude", ".git/mine"]
    homes += [path.split("/")[0] + "/.gitignore" for path in chance.sample(paths, 3)]
    rules = {home: "\n".join(rule(chance) for _ in range(4)) for home in homes}
    git(tmp_path, "init")
    git(tmp_path, "config", "core.excludesFile", ".git/mine")
    git(tmp_path, "config", "core.ignoreCase", str(seed % 5 == 0))
    files = project(contents=dict.fromkeys(paths, "") | rules)
    files.standing.trusted = lambda: {
        f"{home}: {printable(line.rstrip())}" for home in rules for line in rules[home].split("\n")
    }
    if seed % 2:
        git(tmp_path, "update-index", "--add", "--", *chance.sample(paths, 5))
        git(tmp_path, "update-index", "--index-version", "4" if seed % 4 == 1 else "2")
    else:
        ignored = git(tmp_path, "check-ignore", "-z", "--stdin", text="\0".join(paths))
        assert {path for path in paths if files.why(path)} == ignored
    listed = git(tmp_path, "ls-files", "-zco", "--exclude-standard")
    assert files.paths() == sorted(listed)
    assert {path for path in paths if not files.why(path)} == listed & set(paths)
