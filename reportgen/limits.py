"""The sizes past which input is refused. docs/input.md states them."""

MIB = 2**20

CLASSES = 25_000
MODELS = 100
SLICE_VALUES = 500
LABEL_SETS = 200_000  # different combinations in a multilabel task
COUNT = 10**15  # float64 holds every whole number up to here
LINE_BYTES = 4 * MIB  # so no cell is larger
NOTES_BYTES = MIB
JSON_DEPTH = 32
SPARSE_KEYS = 200  # of JSON records that each have few of them, the commonest are read
HELD_ROWS, HELD_BYTES = 16_000_000, 600 * MIB  # past either, an input streams if it can
UNPACKED_BYTES = 128 * MIB  # for formats that are parsed whole: JSON, ARFF and workbooks
ARRAY_BYTES = 1024 * MIB  # what an npz archive, or a compressed binary file, may expand to
SHEET_CELLS = 8_000_000  # from A1 to the farthest filled cell; each takes 32 bytes
