"""`.nova_agents/`: the folder, its signed records and the log."""
