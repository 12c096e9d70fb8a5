"""Each module here lists its tables in TABLES."""
