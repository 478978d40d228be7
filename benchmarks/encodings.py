"""How many short source files in a legacy code page are read rightly.

Their comments and strings are real translations, from the system's gettext catalogues.
"""

import random
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nova_core.system.text import NotText, decode

LOCALES = Path("/usr/share/locale")
PAGES = {
    "Western": dict.fromkeys(["de", "fr", "es", "pt_BR", "it", "nl", "sv", "da", "fi"], "cp1252"),
    "Central European, Turkish": {"pl": "cp1250", "cs": "cp1250", "hu": "cp1250", "tr": "cp1254"},
    "Cyrillic, Greek": {"ru": "cp1251", "uk": "cp1251", "el": "cp1253"},
    "East Asian": {"ja": "cp932", "zh_CN": "gbk", "zh_TW": "big5", "ko": "cp949"},
}
FILES_PER_LANGUAGE = 100
FORMS = ["# {}", "// {}", 'print("{}")', "<p>{}</p>", "message = {}"]


def translations(language: str, page: str) -> Iterator[str]:
    for program in ("coreutils", "apt", "bash", "dpkg", "grep", "tar"):
        with suppress(FileNotFoundError):
            data = (LOCALES / language / "LC_MESSAGES" / f"{program}.mo").read_bytes()
            count, _, table = struct.unpack_from("3I", data, 8)
            for size, start in struct.iter_unpack("2I", data[table + 8 : table + 8 * count]):
                with suppress(UnicodeError):
                    text = data[start : start + size].decode()
                    if text.isprintable() and not text.encode(page).isascii():
                        yield text


def sources(language: str, page: str, seed: int = 0) -> Iterator[str]:
    """Files of 5 to 80 lines of code, with 1 to 8 lines in the language among them."""
    chance = random.Random(f"{language}{seed}")
    phrases = list(translations(language, page))
    code = Path(random.__file__).read_bytes().decode("ascii", "ignore").splitlines()
    for _ in range(FILES_PER_LANGUAGE if phrases else 0):
        start = chance.randrange(len(code) - 80)
        lines = code[start : start + chance.randint(5, 80)]
        for phrase in chance.choices(phrases, k=chance.choice([1, 1, 2, 3, 5, 8])):
            lines.insert(chance.randrange(len(lines)), chance.choice(FORMS).format(phrase))
        yield "\r\n".join(lines)


def reads_rightly(text: str, page: str) -> bool:
    try:
        return decode(text.encode(page)).text == text
    except NotText:
        return False


def main() -> None:
    for group, pages in PAGES.items():
        right = [
            reads_rightly(text, page)
            for language, page in pages.items()
            for text in sources(language, page, seed=1)  # chardet's arguments were chosen on seed 0
        ]
        print(f"{group}: {sum(right)} of {len(right)}" if right else f"{group}: no catalogues")


if __name__ == "__main__":
    main()
