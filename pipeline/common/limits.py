"""Sizes past which input is refused."""

CLASSES = 1_000
SLICE_VALUES = 10_000
# Each value of a slice has a whole matrix in results.json.
SLICE_MATRIX_CELLS = 50_000_000
CONFIG_BYTES = 2**20
LINE_BYTES = 16 * 2**20
# A study is held whole, and has a kappa for each pair of appraisers.
DECISIONS = 2_000_000
APPRAISERS = 100
# A preview reads every column of a table, where a run reads only those that it needs.
PREVIEW_COLUMNS = 1_100
