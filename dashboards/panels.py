"""Panels and pickers that read Postgres, in the terms of Grafana's SDK."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from grafana_foundation_sdk.builders import common, dashboard, stat, table, timeseries
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models.common import BigValueColorMode, BigValueGraphMode, BigValueTextMode, VisibilityMode
from grafana_foundation_sdk.models.dashboard import DataSourceRef, DynamicConfigValue, VariableRefresh

SOURCE = DataSourceRef(type_val="grafana-postgresql-datasource", uid="seedrank")
OF_LEAGUE = "league = ${league:sqlstring}"

Style = Mapping[str, object]
PERCENT: Style = {"unit": "percentunit", "decimals": 0}
CLOCK: Style = {"unit": "dthms"}
AGO: Style = {"unit": "dateTimeFromNow"}
BAR: Style = {**PERCENT, "custom.cellOptions": {"type": "gauge", "mode": "basic"}, "fieldMinMax": True}
HIDDEN: Style = {"custom.hidden": True}
# An imported racer's id holds their name. As hex, no quote or `$__macro` in it can mean anything to Grafana.
RACER_KEY = "encode(convert_to(racer_id, 'UTF8'), 'hex')"
MODE = "coalesce(mode, '(no mode)')"
# Never empty, which a picker would take for no choice.
MODE_KEY = "'m' || encode(convert_to(coalesce(mode, ''), 'UTF8'), 'hex')"


def picked(variable: str) -> str:
    """The id of the racer whom a picker holds."""
    return f"convert_from(decode(${{{variable}:sqlstring}}, 'hex'), 'UTF8')"


def saved(skill: str) -> str:
    return f"1 - exp(-{skill})"


def added(difficulty: str) -> str:
    return f"exp({difficulty}) - 1"


@dataclass(frozen=True)
class Sql(Dataquery, Builder[Dataquery]):
    """The SDK has no type for the Postgres data source's queries."""

    statement: str

    def build(self) -> Self:
        return self

    def to_json(self) -> dict[str, object]:
        query = {"rawSql": _one_line(self.statement), "rawQuery": True, "editorMode": "code", "format": "table"}
        return {"refId": "A", "datasource": SOURCE, **query}


def picker(name: str, statement: str) -> dashboard.QueryVariable:
    variable = dashboard.QueryVariable(name).label(name.title()).datasource(SOURCE).query(_one_line(statement))
    return variable.refresh(VariableRefresh.ON_DASHBOARD_LOAD).allow_custom_value(False)


def rows(title: str, statement: str, styles: Mapping[str, Style] | None = None) -> table.Panel:
    """`styles` goes by a regular expression that matches whole column names, as in every panel."""
    panel = table.Panel().title(title).datasource(SOURCE).with_target(Sql(statement)).span(24).height(10)
    for columns, style in (styles or {}).items():
        panel.override_by_regexp(*_override(columns, style))
    return panel


def figures(title: str, statement: str, styles: Mapping[str, Style]) -> stat.Panel:
    """Each column of one row, in large type."""
    panel = stat.Panel().title(title).datasource(SOURCE).with_target(Sql(statement)).span(24).height(4)
    panel.reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]).fields("/.*/")).no_value("-")
    panel.text_mode(BigValueTextMode.VALUE_AND_NAME).graph_mode(BigValueGraphMode.NONE)
    for columns, style in styles.items():
        panel.override_by_regexp(*_override(columns, style))
    return panel.color_mode(BigValueColorMode.NONE)


def over_time(title: str, statement: str, unit: str = "percentunit") -> timeseries.Panel:
    """The columns `low` and `high`, if there are any, make a band."""
    panel = timeseries.Panel().title(title).datasource(SOURCE).with_target(Sql(statement)).span(24).height(10)
    edge = {"custom.lineWidth": 0, "custom.showPoints": "never", "color": {"mode": "fixed", "fixedColor": "purple"}}
    panel.override_by_regexp(*_override("low|high", edge))
    panel.override_by_regexp(*_override("high", {"custom.fillBelowTo": "low", "custom.fillOpacity": 20}))
    return panel.unit(unit).line_width(2).show_points(VisibilityMode.AUTO)


def _override(columns: str, style: Style) -> tuple[str, list[DynamicConfigValue]]:
    return f"/^({columns})$/", [DynamicConfigValue(name, value) for name, value in style.items()]


def _one_line(statement: str) -> str:
    return " ".join(statement.split())
