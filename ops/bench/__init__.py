"""The benchmarks behind docs/benchmarks.md. Run them on an idle machine: `python -m ops.bench [NAME ...]`."""
