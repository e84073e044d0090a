"""Training's I/O: its files, its simulated participants and backends, and the checks of a trainee's code."""
