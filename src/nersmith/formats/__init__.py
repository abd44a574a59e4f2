"""Files and DataFrames to records. Containers (JSON, table) are kept apart from schemas."""
