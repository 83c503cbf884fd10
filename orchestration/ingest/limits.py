"""The sizes past which input is refused. docs/input.md states them."""

FILE_BYTES = 50 * 10**9
UNPACKED_BYTES = 100 * 10**9
# Real tables shrink about tenfold. The ratio applies only past the free allowance.
GZIP_RATIO = 200
GZIP_FREE_BYTES = 100 * 10**6
PARQUET_ROWS = 10**9
# The text of the columns that are read, in one batch of rows.
PARQUET_BATCH_BYTES = 125 * 10**6
WORKBOOK_UNPACKED_BYTES = 10**9
SHEET_CELLS = 50 * 10**6
# A sheet is read as a full grid. Past the free allowance, its empty rows and columns are limited.
SHEET_RATIO = 4
SHEET_FREE_CELLS = 2 * 10**6
LINE_CHARACTERS = 10**6
RECORD_LINES = 1000
HEADER_ROWS = 50
ID_BYTES = 200
SNAPSHOT_FREE_KEYS = 5
