"""What a model can ask for. `table.py` lists the tools, which have a file each."""
