"""The limits on the size of the input. A larger input is refused."""

CLASSES = 1_000
SLICE_VALUES = 10_000
# Each value of a slice has a whole matrix in results.json.
SLICE_MATRIX_CELLS = 50_000_000
# In a table of counts. Kappa needs the square of this number, which must fit in 64 bits.
COUNTED_PARTS = 2_000_000_000
CONFIG_BYTES = 2**20
LINE_BYTES = 16 * 2**20
# All of a study's decisions are held in memory, and each pair of appraisers has a kappa.
DECISIONS = 2_000_000
APPRAISERS = 100
# A preview reads every column of a table, where a run reads only those that it needs.
PREVIEW_COLUMNS = 1_100
