"""Grafana's dashboards. `python -m ops.dashboards` writes json/, and needs the development dependencies."""
