"""A refusal keeps the good files, and a reply that resends the rest is planned with them."""

import pytest
from pydantic import TypeAdapter

from nova_core.errors import Kept, PatchRefused
from tests.core.patching.helpers import changed, diff, fence, plan

FILES = dict.fromkeys(("a.py", "b.py", "c.py"), "old\n")
RENAME = "diff --git a/a.py b/z.py\nrename from a.py\nrename to z.py\n"


def good(name, text="new"):
    return diff(f"@@\n-old\n+{text}\n", name)


def bad(name):
    return diff("@@\n-absent\n+new\n", name)


def kept_from(reply, kept=(), files=FILES):
    """As a saved session would give it back."""
    with pytest.raises(PatchRefused) as caught:
        plan(files, reply, kept=kept)
    stored = TypeAdapter(tuple[Kept, ...])
    return stored.validate_json(stored.dump_json(caught.value.kept))


def test_the_good_files_are_carried_over_with_their_prose():
    kept = kept_from(fence(good("a.py") + bad("b.py") + good("c.py")) + "Migrate first.")
    assert [(each.good, each.missing) for each in kept] == [(("a.py", "c.py"), ("b.py",))]
    result = plan(FILES, "Mended.\n" + good("b.py"), kept=kept)
    assert {each.path: each.after for each in result.changes} == dict.fromkeys(FILES, b"new\n")
    assert result.carried == ("a.py", "c.py")
    assert (result.prose, result.missing) == ("Migrate first.\n\nMended.", ())


def test_a_resent_file_replaces_the_kept_one():
    kept = kept_from(good("a.py") + bad("b.py"))
    reply = good("a.py", "newer") + good("b.py")
    assert plan(FILES, reply, kept=kept) == plan(FILES, reply)


def test_good_files_add_up_over_several_refusals():
    kept = kept_from(good("a.py") + bad("b.py") + bad("c.py"))
    kept = kept_from(good("b.py") + bad("c.py"), kept)
    assert changed(FILES, good("c.py"), kept=kept) == dict.fromkeys(FILES, "new\n")
    assert not plan(FILES, good("c.py"), kept=kept).missing


def test_a_failed_file_that_is_not_resent_is_named():
    kept = kept_from(good("a.py") + bad("b.py") + bad("c.py"))
    result = plan(FILES, good("b.py"), kept=kept)
    assert result.missing == ("c.py",)


def test_a_file_with_one_bad_hunk_is_not_kept():
    (kept,) = kept_from(good("a.py") + "@@\n-absent\n" + good("b.py"))
    assert kept.good == ("b.py",)


def test_a_kept_file_that_is_resent_badly_is_no_longer_kept():
    kept = kept_from(bad("a.py") + good("b.py"), kept_from(good("a.py") + bad("b.py")))
    assert changed(FILES, good("c.py"), kept=kept).keys() == {"b.py", "c.py"}


def test_both_names_of_a_rename_are_kept_or_neither():
    (kept,) = kept_from(RENAME + bad("z.py") + good("b.py"))
    assert (kept.good, kept.missing) == (("b.py",), ("a.py", "z.py"))
    kept = kept_from(RENAME + "diff --git a/b.py b/b.py\n" + bad("b.py"))
    assert changed(FILES, good("b.py"), kept=kept) == {
        "a.py": None,
        "z.py": "old\n",
        "b.py": "new\n",
    }
    assert changed(FILES, good("a.py"), kept=kept) == {"a.py": "new\n"}


def test_kept_files_are_fitted_to_the_files_as_they_are_now():
    kept = kept_from(good("a.py") + bad("b.py"))
    assert (
        changed(FILES | {"a.py": "mine\nold\n"}, good("b.py"), kept=kept)["a.py"] == "mine\nnew\n"
    )
    again = kept_from(good("b.py"), kept, FILES | {"a.py": "mine\n"})
    assert [(each.good, each.missing) for each in again] == [((), ("a.py",)), (("b.py",), ())]


@pytest.mark.parametrize(
    "reply",
    [f"```diff\n{good('c.py')}", fence(good("c.py")) + "Or:\n" + fence(bad("b.py")), "No patch."],
)
def test_nothing_is_kept_of_a_reply_that_is_unclear_as_a_whole(reply):
    kept = kept_from(good("a.py") + bad("b.py"))
    assert kept_from(reply) == ()
    assert kept_from(reply, kept) == kept
