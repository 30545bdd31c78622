"""Files in, raw tables out. Start at `load.py`."""
