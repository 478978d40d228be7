"""Python is checked by its own compiler, since tree-sitter lets wrong indentation pass."""

import ast
import re

from nova_code.parsing import Fault

# The compiler's messages can quote the file, so only the parts that match here are passed on.
_SAFE_WORDS = re.compile(
    r"unexpected (un)?indent|unindent does not match any outer indentation level"
    r"|expected an indented block|inconsistent use of tabs and spaces in indentation"
    r"|'[(\[{]' was never closed|unmatched '[)\]}]'|closing parenthesis '.' does not match"
    r"|unterminated (triple-quoted )?(f-)?string literal|expected ':'"
    r"|expected 'except' or 'finally' block|invalid (non-printable )?character"
    r"|'(return|yield|await|break|continue)' (outside (async )?\w+|not properly in loop)"
    r"|duplicate argument|keyword argument repeated|positional argument follows keyword argument"
    r"|from __future__ imports must occur at the beginning of the file"
)
_NEWER_SYNTAX = """
(string (string_start) @start (#match? @start "[fFtT]")) @string
(function_definition type_parameters: (_) @parameters)
(class_definition type_parameters: (_) @parameters)
(type_alias_statement) @statement
(except_clause value: (_) . "," @comma . value: (_))
"""
_NEWER_WORDS = re.compile(r"^([ \t]*)lazy[ \t]+(?=import\b|from\b)", re.MULTILINE)
_TYPE_DEFAULT = re.compile(
    r"^([ \t]*(?:class|def|async def|type) \w+)\[[^()\n]*=[^()\n]*?\](?=[(:]| =)", re.MULTILINE
)


def python_faults(before: str, after: str) -> list[Fault]:
    """The compiler stops at the first error, so a file that had one already can't be judged."""
    found = _errors(after)
    return [] if not found or _errors(before) else found


def _errors(text: str) -> list[Fault]:
    return _compile(text) and _compile(_without_newer_syntax(text))


def _compile(text: str) -> list[Fault]:
    try:
        compile(text, "<patch>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        words = _SAFE_WORDS.match(error.msg)
        return [(error.lineno or 1, words[0] if words else "invalid syntax")]
    except ValueError:
        return [(text.count("\n", 0, max(text.find("\0"), 0)) + 1, "invalid character")]
    except (MemoryError, RecursionError):  # how the compiler says that its stack is full
        return [(1, "something in the file is nested too deeply")]
    return []


def _without_newer_syntax(text: str) -> str:
    """The project may use a later Python than Nova does. Every line keeps its number."""
    from nova_code.parsing.grammars import captures, parse

    text = _TYPE_DEFAULT.sub(r"\1", _NEWER_WORDS.sub(r"\1", text))
    found = captures("python", _NEWER_SYNTAX, parse("python", text))
    stand_ins = {
        "string": b'"""%s"""',
        "parameters": b"%s",
        "statement": b"pass%s",
        "comma": b"|%s",
    }
    edits = sorted(
        (node.start_byte, node.end_byte, kind)
        for kind in stand_ins
        for node in found.get(kind, ())
        if not node.has_error
    )
    data, parts, done = text.encode(errors="replace"), [], 0
    for start, end, kind in edits:
        if start >= done:
            breaks = b" \\\n" * data.count(b"\n", start, end) + b" "
            parts += [data[done:start], stand_ins[kind] % breaks]
            done = end
    return b"".join([*parts, data[done:]]).decode()
