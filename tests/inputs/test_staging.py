"""Rows that a reader made in Python are handed to the engine."""

import random

from killgate.inputs.local import start_duckdb


def test_rows_from_python_reach_the_engine_unchanged():
    dice = random.Random(0)
    texts = ["".join(dice.choices('a,"\r\n\\ 良', k=dice.randint(1, 6))) for _ in range(1200)]
    rows = [(n, text, dice.choice([None, dice.random()])) for n, text in enumerate(texts)]
    with start_duckdb(is_small=True) as engine:
        table = engine.stage({"n": "BIGINT", "text": "VARCHAR", "score": "DOUBLE"}, iter(rows))
        assert engine.rows(f"SELECT * FROM {table} ORDER BY n") == rows
