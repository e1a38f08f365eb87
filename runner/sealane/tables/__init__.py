"""Reading users' tables: CSV, TSV, xlsx, JSON and Parquet."""
