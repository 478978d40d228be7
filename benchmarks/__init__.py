"""Every published figure, each beside its baseline. Run `python scripts/dev.py bench [NAME]...`."""
