"""Matching the built-in rules, which need no ignore file and no repository."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from nova_core.system.home import nova_home
from nova_core.visibility import built_in_rules
from nova_core.visibility.backups import original_of
from nova_core.visibility.globs import FOLDER
from nova_core.visibility.paths import fold
from nova_core.visibility.rules import IgnoreRule, RuleSet

SAFETY = "a safety exclusion, which nothing overrides"
DEFAULT = "one of Nova's defaults; a '!' rule in .novaignore overrides it"
SECRET = "a default for secret files; a trusted '!' rule in .novaignore overrides it"


def protecting_rule(root: Path, path: str) -> IgnoreRule | None:
    """The safety exclusion that covers a file, if any. Even undo never touches such a file."""
    *folders, name = path.split("/")
    entries = [folder + FOLDER for folder in folders] + [name]
    for rule in unsafe(rule_set(SAFETY, safety=True), entries).values():
        return rule
    return store_rule(renamed_stores(root, None), path)


def is_secret_file(file: Path) -> bool:
    """Whether its name or its folder's marks it as one. It may lie anywhere."""
    entries = [file.parent.name + FOLDER] * (file.parent.name != ".git")
    entries += [file.name, original_of(file.name) or file.name]
    return bool(unsafe(rule_set(SECRET, *built_in_rules.SECRET_FILES, safety=True), entries))


def store_rule(stores: dict[str, IgnoreRule], path: str) -> IgnoreRule | None:
    return next((stores[f] for f in stores if f"/{fold(path)}/".startswith(f)), None)


def renamed_stores(root: Path, git_folder: Path | None) -> dict[str, IgnoreRule]:
    """Rules for Nova's home and Git's folder, if they lie in the project under any other name."""
    stores = {}
    for folder in filter(None, (nova_home(), git_folder)):
        real = Path(os.path.realpath(folder))
        if real.is_relative_to(root) and real.name != ".git":
            inside = "".join(f"/{step}" for step in real.relative_to(root).parts) + "/"
            stores[fold(inside)] = IgnoreRule(inside, SAFETY)
    return stores


@cache
def rule_set(source: str, *lines: str, safety: bool = False) -> RuleSet:
    if safety:
        lines = (*built_in_rules.KEY_FILES, *built_in_rules.PROTECTED, *lines)
    return RuleSet(lines, source, lambda _: None, ignore_case=True)


def suspects_among(entries: Sequence[str]) -> Sequence[str]:
    """The entries that any built-in rule may hide, which one pass finds for all of them."""
    return [*_all_built_in().decide("", entries)] if "".join(entries).isascii() else entries


@cache
def _all_built_in() -> RuleSet:
    return rule_set("", *(line for line in built_in_rules.EVERY_RULE if line[0] != "!"))


def unsafe(rules: RuleSet, entries: Sequence[str]) -> dict[str, IgnoreRule]:
    """The rule that hides each entry, under any spelling that a disk takes for the same name."""
    if "".join(entries).isascii():
        return {x: rule for x, rule in rules.decide("", entries).items() if not rule.negated}
    keys = {entry: fold(entry) for entry in entries}
    found = rules.decide("", [*keys.values()])
    return {x: found[key] for x, key in keys.items() if key in found and not found[key].negated}
