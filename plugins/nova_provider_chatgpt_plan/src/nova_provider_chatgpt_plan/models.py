"""The account's models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nova_core.api import ProviderError
from nova_provider_chatgpt_plan.options import own_folder
from nova_provider_chatgpt_plan.records import Part, Record
from nova_provider_openai.window import Window

# The list has been seen to offer a further level, which requests are refused for.
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_THINKING_AND_REPLY_TOKENS = 32_000


class PlanModel(Part):
    """OpenAI documents only the slug and the title, so the rest may be unknown."""

    slug: str
    title: str = ""
    context_tokens: int = 128_000
    efforts: list[str] = list(_EFFORTS)
    reads_images: bool = True

    @property
    def window(self) -> Window:
        return Window(self.context_tokens, _THINKING_AND_REPLY_TOKENS)


class Catalogue(Record):
    """The latest list is stored, to size a message without asking OpenAI."""

    models: list[PlanModel] = []

    def find(self, name: str | None) -> PlanModel | None:
        """Without a name, the one that OpenAI lists first."""
        wanted = name and name.lower()
        fitting = (
            x for x in self.models if not wanted or wanted in (x.slug.lower(), x.title.lower())
        )
        return next(fitting, None)

    def named(self, name: str | None) -> PlanModel:
        if model := self.find(name):
            return model
        offered = ", ".join(each.slug for each in self.models)
        raise ProviderError(
            f"Your plan has no model {name!r}. Run `nova chatgpt use` with one of: {offered}.",
            delivered=False,
        )


def catalogue_path() -> Path:
    return own_folder() / "models.json"


def listed(entries: Sequence[Any]) -> Catalogue:
    return Catalogue(models=[_model(x) for x in entries if x.get("visibility") == "list"])


def _model(entry: Any) -> PlanModel:
    model = PlanModel(slug=entry["slug"], title=entry.get("display_name") or "")
    if isinstance(tokens := entry.get("context_window"), int) and tokens > 0:
        model.context_tokens = tokens
    if (levels := entry.get("supported_reasoning_levels")) is not None:
        names = (each.get("effort") if isinstance(each, dict) else each for each in levels)
        model.efforts = [each for each in names if each in _EFFORTS]
    model.reads_images = "image" in (entry.get("input_modalities") or ["image"])
    return model
