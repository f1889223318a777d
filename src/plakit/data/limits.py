"""How much a file may ask for. Each is checked before the memory is spent."""

LINE_BYTES = 64 << 20
FEATURE_INDEX = 100_000_000  # the largest LIBSVM index
CATEGORIES = 10_000  # in one text column
WORDS = 100_000  # in the vocabulary of one column of sentences; the commonest are kept
CLASSES = 10_000
DEGREE = 100
EXPANDED_COLUMNS = 1_000_000  # after products are added
GENERATED = 1_000_000_000  # numbers drawn at once
