"""Serves the page that describes the API. All that it says of paths and fields comes from the OpenAPI description."""

import json
from functools import partial
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from markupsafe import Markup, escape

from seedrank.core.records import Row
from seedrank.site.web.reads import reads_of
from seedrank.site.web.replies import Page, page

router = APIRouter(include_in_schema=False)
_LIMITS = {
    "minimum": "at least {:,.0f}",
    "maximum": "at most {:,.0f}",
    "maxItems": "up to {:,}",
    "maxLength": "up to {:,} characters",
}


class Term(NamedTuple):
    """A parameter, a field or a status. Its `kind` links to the objects that it names."""

    name: str
    kind: Markup
    meaning: Markup


class Operation(NamedTuple):
    anchor: str
    path: str
    meaning: Markup
    parameters: list[Term]
    reply: Markup
    faults: list[Term]


class Shape(NamedTuple):
    name: str
    meaning: Markup
    fields: list[Term]


@router.get("/api")
async def reference(request: Request) -> Response:
    reads = reads_of(request)
    return (await reads.cached(request, "reference", partial(_page, request.app.openapi()), reads.quick)).to(request)


def _page(description: Row) -> Page:
    return page(
        "api",
        introduction=list(map(_prose, description["info"]["description"].split("\n\n"))),
        operations=[_operation(path, methods["get"]) for path, methods in description["paths"].items()],
        shapes=[_shape(name, schema) for name, schema in description["components"]["schemas"].items()],
    )


def _operation(path: str, operation: Row) -> Operation:
    parameters = list(map(_parameter, operation.get("parameters", ())))
    replies = {
        status: Term(status, _kind(reply["content"]["application/json"]["schema"]), _prose(reply["description"]))
        for status, reply in sorted(operation["responses"].items())
    }
    reply = replies.pop("200").kind
    return Operation(operation["operationId"], path, _meaning(operation), parameters, reply, list(replies.values()))


def _parameter(parameter: Row) -> Term:
    # A parameter that may be left out is described as its own type or null, but null cannot be typed.
    schema = parameter["schema"].get("anyOf", [parameter["schema"]])[0]
    limits = [words.format(schema[key]) for key, words in _LIMITS.items() if key in schema]
    kind = Markup(", ").join([_kind(schema), *["required"] * parameter["required"], *limits])
    return Term(parameter["name"], kind, _meaning(parameter["schema"]))


def _shape(name: str, schema: Row) -> Shape:
    fields = [Term(field, _kind(each), _meaning(each)) for field, each in schema["properties"].items()]
    return Shape(name, _meaning(schema), fields)


def _kind(schema: Row) -> Markup:
    """Word the type that a JSON schema describes."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" or ").join(map(_kind, schema["anyOf"]))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return Markup(" or ").join(map(json.dumps, values))
    if "items" in schema:
        return "list of " + _kind(schema["items"])
    if isinstance(schema.get("additionalProperties"), dict):
        return "map of names to " + _kind(schema["additionalProperties"])
    return escape(schema.get("format") or schema.get("type", "anything"))


def _meaning(schema: Row) -> Markup:
    """Return a schema's description. A value that may be null can have it in one of its alternatives."""
    described = (each for each in (schema, *schema.get("anyOf", ())) if "description" in each)
    return _prose(next((each["description"] for each in described), ""))


def _prose(words: str) -> Markup:
    """Escape a description, and set what stands between backticks as code."""
    parts = enumerate(words.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)
