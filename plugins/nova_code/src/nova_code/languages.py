"""Which parser reads which file."""

_SUFFIXES = {
    "python": ".py .pyi .pyw",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "java": ".java",
    "c_sharp": ".cs",
    "go": ".go",
    "rust": ".rs",
    "php": ".php .phtml",
    "c": ".c",
    "cpp": ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .inl .ino .ipp .tpp",
    "json": ".json .jsonc .ipynb .webmanifest",
    "yaml": ".yaml .yml",
    "toml": ".toml",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
DATA = frozenset({"json", "yaml", "toml"})


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(path[path.rfind(".") :].lower())
