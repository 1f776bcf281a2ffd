"""Cut cells into top-level statements, and find the ones that an answer is made of."""

import ast
import contextlib
import dis
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType

from IPython.core.compilerop import CachingCompiler
from IPython.core.inputtransformer2 import TransformerManager

#: Cell magics that only watch the Python under them.
WATCHERS = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
#: A line that begins a statement, and does not merely close a bracket.
MARGIN = re.compile(r"[^\s#)\]}]")
#: Among the names that a statement binds, this stands for those of `import *`.
ANY_NAME = "*"

_compile = CachingCompiler()
_compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


@dataclass(frozen=True, eq=False)
class Statement:
    """One statement, ready to run, or some lines that Python cannot read."""

    cell: int
    #: Whether its cell is a check or an experiment, which grading passes over.
    set_aside: bool
    code: CodeType | SyntaxError
    #: The notebook's names that it sets, and those that it or its functions read.
    binds: frozenset[str]
    uses: frozenset[str] = frozenset()
    node: ast.stmt | None = None


def statements_of(cells: Iterable[tuple[int, bool, str]]) -> list[Statement]:
    """From each cell's number, whether it is set aside, and its source.

    A function that is still as it was handed out, `...`, does not replace one that is written.
    """
    found = [
        Statement(number, set_aside, *parts)
        for number, set_aside, source in cells
        for parts in _split(WATCHERS.sub("", source))
    ]
    written = {name for s in found if not s.set_aside and not _is_stub(s) for name in s.binds}
    written |= {
        s.node.name for s in found if isinstance(s.node, ast.FunctionDef) and not _is_stub(s)
    }
    return [s for s in found if not (_is_stub(s) and s.binds <= written)]


def needed_for(names: Iterable[str], statements: Sequence[Statement]) -> list[Statement]:
    """Those that bind the names, those that bind what they use, and so on, in their order."""
    wanted = {*names, ANY_NAME}
    while True:
        chosen = [statement for statement in statements if statement.binds & wanted]
        used = wanted.union(*(statement.uses for statement in chosen))
        if used == wanted:
            return chosen
        wanted = used


def _split(source: str) -> Iterator[tuple]:
    """A syntax error spoils only its own statement: the lines before and after are read again."""
    pieces = [source]
    while pieces:
        piece = pieces.pop()
        with contextlib.suppress(SyntaxError):
            piece = TransformerManager().transform_cell(piece)  # %magic and !shell become Python
        try:
            tree = ast.parse(piece)
        except SyntaxError as error:
            lines, at = piece.split("\n"), (error.lineno or 1) - 1
            starts = [number for number, line in enumerate(lines) if MARGIN.match(line)]
            first = max((start for start in starts if start <= at), default=0)
            last = min((start for start in starts if start > first), default=len(lines))
            if first == 0 and last == len(lines):
                yield error, frozenset(re.findall(r"^def (\w+)", piece))
            else:
                pieces += map("\n".join, (lines[last:], lines[first:last], lines[:first]))
        else:
            filename = _compile.cache(piece)  # so that a test can ask for a function's source
            yield from (_compiled(node, filename) for node in tree.body)


def _compiled(node: ast.stmt, filename: str) -> tuple:
    for handler in ast.walk(node):
        # A bare `except:` would swallow the grader's ways to end a loop.
        if isinstance(handler, ast.ExceptHandler) and handler.type is None:
            handler.type = ast.copy_location(ast.Name("Exception", ast.Load()), handler)
    try:
        code = _compile(ast.Module([node], []), filename, "exec")  # type: ignore[arg-type]
    except SyntaxError as error:
        return error, frozenset([node.name] if isinstance(node, ast.FunctionDef) else [])
    binds = {
        i.argval for i in dis.get_instructions(code) if i.opname in ("STORE_NAME", "STORE_GLOBAL")
    }
    if isinstance(node, ast.ImportFrom):
        binds |= {alias.name for alias in node.names} & {ANY_NAME}
    return code, frozenset(binds), frozenset(_names_read(code)), node


def _names_read(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _names_read(instruction.argval)


def _is_stub(statement: Statement) -> bool:
    return isinstance(statement.node, ast.FunctionDef) and all(
        isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
        for line in statement.node.body
    )
