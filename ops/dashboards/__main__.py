from pathlib import Path

from ops.dashboards import lanes, overview
from ops.dashboards.panels import as_json

FOLDER = Path(__file__).parent / "json"


def generate() -> dict[str, str]:
    return {"overview.json": as_json(overview.build()), "lane-states.json": as_json(lanes.build())}


if __name__ == "__main__":
    for name, text in generate().items():
        (FOLDER / name).write_text(text)
