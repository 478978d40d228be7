"""The notice about a site's terms, once before its first use."""

from nova_core.api import Person, ProviderBroken, ProviderPaused, Settings, nova_home
from nova_webchat.site import Site


def require_consent(site: Site, settings: Settings, person: Person) -> None:
    if site.accepted_terms:
        return
    key = f"providers.{site.name}.acceptedTerms"
    person.warn(
        f"Nova would operate {site.title} for you in a browser, and doesn't hide that it is "
        f"automated. {site.terms} Your account could be warned, limited or closed. "
        "With `--provider paste` you carry each message yourself, and nothing is automated."
    )
    answer = person.choose(f"Let Nova operate {site.title}, at your own risk?", ["yes", "no"])
    if answer is None:
        raise ProviderPaused(
            f"Nova needs your consent before it opens {site.title}. Run it in a terminal, set "
            f"{key} to true in {nova_home() / 'config.json'}, or use `--provider paste`.",
            delivered=False,
        )
    settings.remember(key, answer == "yes")
    if answer != "yes":
        raise ProviderBroken(
            f"Nova won't operate {site.title}. `--provider paste` works with any chat.",
            delivered=False,
        )
