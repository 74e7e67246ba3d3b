"""The benchmarks behind docs/benchmarks.md. Run them on an idle machine: `python -m ops.bench [NAME ...]`."""

from gevent import monkey

monkey.patch_all()  # Here, so that helper processes are patched first too.
