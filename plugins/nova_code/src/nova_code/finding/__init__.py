"""The finder of a task's code. `finder.py` joins the parts."""
