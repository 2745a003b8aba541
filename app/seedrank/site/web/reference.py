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
    parameters = [
        Term(each["name"], _kind(each["schema"]) + _limits(each), _meaning(each["schema"]))
        for each in operation.get("parameters", ())
    ]
    replies = {
        status: Term(status, _kind(reply["content"]["application/json"]["schema"]), _prose(reply["description"]))
        for status, reply in sorted(operation["responses"].items())
    }
    reply = replies.pop("200").kind
    return Operation(operation["operationId"], path, _meaning(operation), parameters, reply, list(replies.values()))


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


def _limits(parameter: Row) -> str:
    schemas = _with_options(parameter["schema"])
    limits = [words.format(each[key]) for each in schemas for key, words in _LIMITS.items() if key in each]
    return "".join(f", {each}" for each in ["required"] * parameter["required"] + limits)


def _meaning(schema: Row) -> Markup:
    return _prose(next((each["description"] for each in _with_options(schema) if "description" in each), ""))


def _with_options(schema: Row) -> list[Row]:
    """Return a schema and its alternatives, since a value that may be null keeps its description in one of those."""
    return [schema, *schema.get("anyOf", ())]


def _prose(words: str) -> Markup:
    """Escape a description, and set what stands between backticks as code."""
    parts = enumerate(words.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)
