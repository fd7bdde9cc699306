"""A reader for each format of table. Each gives the wanted columns as `Cells` of text."""
