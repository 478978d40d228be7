"""Where the parts are built and joined. Nothing below this room imports it."""
