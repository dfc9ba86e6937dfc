from benchmarks.ingest import measure


def test_the_benchmark_ingests_every_row_that_it_writes():
    _, account = measure(rows=500, repeats=1)
    assert account.endswith("110 columns; 2024-05 added: 500 rows read = 500 used + 0 dropped")
