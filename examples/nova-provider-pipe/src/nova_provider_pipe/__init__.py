from nova_core.api import Provider, hookimpl

NOVA_API = 1


@hookimpl
def nova_providers() -> list[Provider]:
    from nova_provider_pipe.provider import PipeProvider

    return [PipeProvider()]
