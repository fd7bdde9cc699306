"""All that is particular to Spark: its files, its readers and its dialect of SQL."""
