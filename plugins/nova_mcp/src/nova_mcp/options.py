"""The `plugins.mcp` settings."""

from pydantic import BaseModel, Field


class Options(BaseModel, strict=True):
    wait_seconds: float = Field(45, alias="waitSeconds", gt=0, le=45)
    """How long a call waits for you or for a command before it returns a ticket and goes on. Lower
    it for a client with less patience."""
