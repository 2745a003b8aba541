"""Identifies the code behind a fit, so that an edit which can change a figure calls for a refit, and no other does."""

import ast
import re
from functools import cache
from pathlib import Path

from seedrank.core.processes.programs import program_source
from seedrank.model.interface import Model

_STAN_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


def code_of(model: Model) -> tuple[str, str]:
    """Return a model's Stan program and all of this package's Python, without comments, docstrings or layout."""
    return bare_stan(program_source(model.program)), _package_code()


def bare_stan(source: str) -> str:
    return " ".join(_STAN_COMMENT.sub(" ", source).split())


def bare_python(source: str) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


@cache
def _package_code() -> str:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return "\n".join(bare_python(file.read_text(encoding="utf-8")) for file in files)
