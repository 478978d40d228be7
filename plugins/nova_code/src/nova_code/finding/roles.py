"""What a file's path says of it."""

import re
from functools import lru_cache
from posixpath import splitext

from nova_code.languages import DATA, language_of

_MORE_CODE = """
.astro .bas .bat .cbl .clj .cljs .cmd .cob .cr .cshtml .cu .d .dart .elm .erl .ex .exs .f .f90 .fs
.gd .groovy .hs .jl .jq .kt .kts .l .lisp .lua .m .ml .mm .nim .pas .pl .pm .ps1 .psm1 .pyx .r
.razor .rb .scala .sh .sol .sql .svelte .swift .tcl .tf .v .vb .vue .y .zig
"""
_CODE = frozenset(_MORE_CODE.split())
_KIN = {"c": "cpp", "tsx": "javascript", "typescript": "javascript", ".kt": "java"}
_NEVER = re.compile(
    r"\.(png|jpe?g|gif|ico|bmp|webp|svg|pdf|woff2?|ttf|otf|eot|mp[34]|wav|zip|gz|jar|whl|exe|dll|so"
    r"|bin|mo|po|pot|map|lock|sum|snap|csv|tsv|log|ipynb)$|[.-]min\.\w+$|-lock\.\w+$"
    r"|\.\w+ignore$",
    re.IGNORECASE,
)
_TEST = re.compile(
    r"(^|/)(tests?|__tests__|specs?|e2e|testdata|fixtures|\w+[._-]tests?|test-d)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](tests?|spec|test-d)\.\w+$|[a-z]Tests?\.\w+$"
)
_ASIDE = re.compile(
    r"(^|/)(docs?|examples?|samples?|demos?|bench(es|marks?)?|vendored|_vendor|third_?party|deps|fuzz\w*)/"
    r"|\.pb\.\w+$|_pb2\.py$|\.generated\.\w+$",
    re.IGNORECASE,
)


def is_worth_reading(path: str) -> bool:
    """A notebook is not, since a model gets its cells, whose lines are not the file's."""
    return not _NEVER.search(path)


@lru_cache(maxsize=100_000)
def is_code(path: str) -> bool:
    language = language_of(path)
    return language not in DATA if language else splitext(path)[1].lower() in _CODE


@lru_cache(maxsize=100_000)
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def family(path: str) -> str:
    """A file's language, with those that are mixed in one program as one."""
    language = language_of(path) or splitext(path)[1]
    return _KIN.get(language, language)


def is_main_code(path: str) -> bool:
    """Below a source root, `com/example/demo/` is only a package's name."""
    short = re.sub(r"(^|/)src/main/.*/", r"\1", path)
    return is_code(path) and not is_test(short) and not _ASIDE.search(short)
