"""Questions, as queries on the published marts. The terminal and the report both ask them here."""
