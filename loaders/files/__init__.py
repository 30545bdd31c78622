"""Find files, open them and cut them into items. Nothing here knows what an item means."""
