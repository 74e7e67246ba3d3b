"""The kinds of panel and query that the dashboards are made of. A panel's queries are given by their legends."""

import json
from collections.abc import Mapping, Sequence
from typing import TypeVar

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, statetimeline, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as kinds
from grafana_foundation_sdk.models import dashboard as models

Panel = TypeVar("Panel", stat.Panel, statetimeline.Panel, timeseries.Panel)
Sections = Mapping[str, Sequence[stat.Panel | statetimeline.Panel | timeseries.Panel]]


def board(uid: str, title: str, sections: Sections) -> dashboard.Dashboard:
    source = dashboard.DatasourceVariable("source").label("Prometheus").type("prometheus")
    others = dashboard.DashboardLink("newsreel").type(models.DashboardLinkType.DASHBOARDS).tags(["newsreel"])
    built = dashboard.Dashboard(title).uid(uid).tags(["newsreel"]).time("now-3h", "now").refresh("30s")
    built.tooltip(models.DashboardCursorSync.CROSSHAIR).with_variable(source).link(others.keep_time(True))
    for heading, panels in sections.items():
        built.with_row(dashboard.Row(heading))
        for panel in panels:
            built.with_panel(panel)
    return built


def as_json(built: dashboard.Dashboard) -> str:
    values = json.loads(JSONEncoder().encode(built.build()))
    for number, panel in enumerate(values["panels"], 1):
        panel["id"] = number
    return json.dumps(values, indent=1, sort_keys=True) + "\n"


def figure(title: str, unit: str, query: str, *, legend: str = "", bad_from: float | None = None) -> stat.Panel:
    panel = _filled(stat.Panel(), title, {legend: query}).unit(unit).span(4).height(4)
    steps = [models.Threshold(None, "green"), *([models.Threshold(bad_from, "red")] if bad_from else [])]
    panel.thresholds(dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE).steps(steps))
    panel.reduce_options(common.ReduceDataOptions().calcs(["last"]))
    return panel.text_mode(kinds.BigValueTextMode.NAME) if legend else panel


def graph(title: str, unit: str, queries: Mapping[str, str], *, stacked: bool = False) -> timeseries.Panel:
    panel = _filled(timeseries.Panel(), title, queries).unit(unit).min(0).span(8).height(8)
    panel.legend(common.VizLegendOptions().show_legend(True))
    panel.tooltip(common.VizTooltipOptions().mode(kinds.TooltipDisplayMode.MULTI))
    return (
        panel.stacking(common.StackingConfig().mode(kinds.StackingMode.NORMAL)).fill_opacity(60) if stacked else panel
    )


def bands(title: str, actors: str, colours: Mapping[str, str]) -> statetimeline.Panel:
    """A band for each actor, in the state that took most of each moment. A series holds numbers, so states get one."""
    shares = f'rate(newsreel_actor_state_seconds_total{{actor=~"{actors}"}}[$__rate_interval])'
    numbers = " or ".join(
        f'label_replace(vector({at}), "state", "{state}", "", "")' for at, state in enumerate(colours)
    )
    query = (
        f"max by (instance, actor) (topk by (instance, actor) (1, {shares}) * 0 + on (state) group_left () ({numbers}))"
    )
    names = {str(at): models.ValueMappingResult(*pair, index=at) for at, pair in enumerate(colours.items())}
    panel = _filled(statetimeline.Panel(), title, {"{{actor}} {{instance}}": query}).span(24).merge_values(True)
    # Under the default scheme, thresholds, Grafana would merge all states into one.
    panel.color_scheme(dashboard.FieldColor().mode(models.FieldColorModeId.PALETTE_CLASSIC))
    return panel.mappings([models.ValueMap(names)]).legend(common.VizLegendOptions().show_legend(True))


def rate(counter: str, by: str = "", where: str = "") -> str:
    return f"sum by ({by}) (rate(newsreel_{counter}_total{{{where}}}[$__rate_interval]))"


def slowest(histogram: str, by: str = "", where: str = "") -> str:
    """The 95th percentile."""
    buckets = f"rate(newsreel_{histogram}_seconds_bucket{{{where}}}[$__rate_interval])"
    return f"histogram_quantile(0.95, sum by ({', '.join(filter(None, ['le', by]))}) ({buckets}))"


def _filled(panel: Panel, title: str, queries: Mapping[str, str]) -> Panel:
    panel.title(title).datasource(models.DataSourceRef("prometheus", "${source}"))
    for at, (legend, query) in enumerate(queries.items()):
        panel.with_target(prometheus.Dataquery().expr(query).legend_format(legend).ref_id(chr(ord("A") + at)))
    return panel
