"""The sizes past which input is refused. docs/input.md states them."""

MIB = 2**20

CLASSES = 25_000
MODELS = 100
COUNT = 10**15  # float64 holds every whole number up to here
LINE_BYTES = 4 * MIB  # so no cell is larger
JSON_DEPTH = 32
UNPACKED_BYTES = 256 * MIB  # for formats that are parsed whole: JSON, ARFF and workbooks
ARRAY_BYTES = 1024 * MIB  # what an npz archive may expand to
SHEET_CELLS = 20_000_000
