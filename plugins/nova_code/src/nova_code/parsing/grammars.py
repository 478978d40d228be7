"""The tree-sitter grammars, each loaded when it is first needed."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, QueryCursor

# These packages hold several grammars.
_SHARED = {"typescript": "typescript", "tsx": "typescript", "php": "php"}


@cache
def grammar(language: str) -> Language:
    package = import_module(f"tree_sitter_{_SHARED.get(language, language)}")
    function = f"language_{language}" if language in _SHARED else "language"
    return Language(getattr(package, function)())


def parse(language: str, text: str) -> Node:
    return Parser(grammar(language)).parse(text.encode(errors="replace")).root_node


def captures(language: str, query: str, root: Node) -> dict[str, list[Node]]:
    return QueryCursor(Query(grammar(language), query)).captures(root)
