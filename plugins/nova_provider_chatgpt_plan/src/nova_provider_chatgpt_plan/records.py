"""This plugin's files in the user's Nova folder, which only their owner can read."""

import json
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from nova_core.api import NovaError, check_version, nova_home, write_atomic
from nova_provider_chatgpt_plan.options import own_folder

FORMAT = 1


class Damaged(NovaError):
    """A file is not as Nova wrote it."""


class Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        hide_input_in_errors=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )


class Record(Part):
    version: Literal[1] = 1

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            text = (data := path.read_bytes()).decode(json.detect_encoding(data))
            check_version(json.loads(text), path, FORMAT)
            return cls.model_validate_json(text)
        except FileNotFoundError:
            return None
        except (ValueError, AttributeError, RecursionError):
            # Without its cause, which could quote a token.
            raise Damaged(f"{path} is damaged. Delete it, then run `nova login`.") from None

    def write(self, path: Path) -> None:
        make_own_folder()
        write_atomic(path, self.model_dump_json(by_alias=True) + "\n", mode=0o600)


def make_own_folder() -> Path:
    for folder in (nova_home(), own_folder()):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder
