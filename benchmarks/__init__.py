"""Times plakit beside its peers. `python -m benchmarks [SECTION ...]` prints the table."""
