"""Requirements, specifications and architecture for Nova, traced to the patch."""

NOVA_API = 1
