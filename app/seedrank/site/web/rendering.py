"""Pages in the report's look."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from seedrank.site.report import site
from seedrank.site.web import wording
from seedrank.site.web.replies import HTML, Reply


def page(template: str, **values: Any) -> Reply:
    return Reply.of(_environment().get_template(f"{template}.html").render(page=template, **values).encode(), HTML)


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([PackageLoader("seedrank.site.web"), PackageLoader("seedrank.site.report")])
    environment = site.template_environment().overlay(loader=loader)
    environment.globals = {**environment.globals, "wording": wording}
    return environment
