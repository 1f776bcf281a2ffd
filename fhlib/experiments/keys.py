"""Name a computation by everything that it depends on: data, parameters and code.

The code is read from memory, not from files. So a class that a notebook defines counts, a kernel
that still runs the old version of an edited file gets the old version's name, and an edit to a
comment costs nothing. Installed packages other than fhlib count by name and version.
"""

import copyreg
import dis
import functools
import hashlib
import importlib.util
import inspect
import pickle
import sys
import sysconfig
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)
# What Python, pickle, dataclasses and scikit-learn note on a class or module for themselves.
BOOKKEEPING = frozenset(
    "__abstractmethods__ __annotate_func__ __annotations__ __annotations_cache__ __builtins__ "  # noqa: SIM905
    "__cached__ __dataclass_fields__ __dataclass_params__ __dict__ __doc__ __file__ "
    "__firstlineno__ __loader__ __module__ __orig_bases__ __parameters__ __path__ __slotnames__ "
    "__spec__ __static_attributes__ __warningregistry__ __weakref__ _abc_impl "
    "set_fit_request set_predict_request set_score_request".split()
)


class Keys:
    """`Keys()(value)` is a digest. One instance reads each array once, so keep it for one run."""

    def __init__(self) -> None:
        self._arrays: dict[int, tuple[np.ndarray, str]] = {}

    def __call__(self, value: object) -> str:
        self._code_seen: dict[int, tuple[int, object]] = {}
        self._open: list[int] = []
        try:
            return self._digest(value)
        except RecursionError:
            return uuid.uuid4().hex  # too tangled to read, so it never matches a stored result

    def _digest(self, value: Any) -> str:
        if type(value) in PLAIN:
            return repr(value)
        if type(value) is np.ndarray and not value.dtype.hasobject:
            if id(value) not in self._arrays:
                content = hashlib.sha256(np.ascontiguousarray(value).reshape(-1).view("u1").data)
                self._arrays[id(value)] = value, f"{value.dtype}{value.shape}{content.hexdigest()}"
            return self._arrays[id(value)][1]
        if isinstance(value, type | FunctionType | ModuleType):
            if id(value) in self._code_seen:
                return f"code {self._code_seen[id(value)][0]}"
            self._code_seen[id(value)] = len(self._code_seen), value
        if id(value) in self._open:
            return f"cycle {self._open.index(id(value))}"
        self._open.append(id(value))
        if isinstance(value, set | frozenset):
            parts = sorted(map(Keys(), value))
        else:
            parts = [self._digest(part) for part in _parts(value)]
        self._open.pop()
        return hashlib.sha256(repr([type(value).__name__, parts]).encode()).hexdigest()


def _parts(value: Any) -> list[Any]:
    """What a value is made of."""
    if type(value) in (list, tuple):
        return list(value)
    if type(value) in (dict, type(type.__dict__)):
        return list(value.items())
    if isinstance(value, ModuleType):
        name = value.__name__
        if _is_installed(name) or name.partition(".")[0] == "fhlib":  # see `_attributes_named`
            return [name, _version(name)]
        return _members(vars(value))
    if isinstance(value, type):
        if _is_installed(value.__module__) and _is_importable(value):
            return [value.__module__, value.__qualname__, _version(value.__module__)]
        return [value.__name__, value.__bases__, *_members(vars(value))]
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, CodeType):
        return [_code_digest(value)]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if callable(value) or isinstance(value, classmethod):
        for inner in ("py_func", "__wrapped__"):  # Numba's kernels; caches and static methods
            if isinstance(getattr(value, inner, None), FunctionType):
                options = getattr(value, "targetoptions", None)
                return [getattr(value, inner), options, getattr(value, "__self__", None)]
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except (TypeError, ValueError, AttributeError, RuntimeError, pickle.PicklingError):
        if type(value).__module__ in ("_thread", "_contextvars"):  # locks and the like
            return []
        if type(value).__name__ == "fortran":  # one of SciPy's LAPACK routines
            return [repr(value)]
        return [uuid.uuid4().hex]  # its state cannot be read, so no stored result can be trusted
    if isinstance(recipe, str):
        return [recipe, getattr(value, "__module__", None)]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _members(namespace: Mapping[str, Any]) -> list[Any]:
    return [(name, namespace[name]) for name in sorted(namespace.keys() - BOOKKEEPING)]


def _function_parts(function: FunctionType) -> list[Any]:
    """Its instructions, and all that they can reach: defaults, closure, globals and imports."""
    closure = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that is not assigned yet
            closure.append(cell.cell_contents)
    home = function.__globals__.get("__name__") or "__main__"
    if _is_installed(home):
        # A library's decorator may be wrapped around the user's function.
        wrapped = [value for value in closure if isinstance(value, FunctionType)]
        return [home, function.__qualname__, _version(home), wrapped]
    used, attributes, imports = _names(function.__code__)
    reached = [function.__globals__.get(name) for name in used]
    for name in imports:
        with suppress(ImportError):
            name = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
            if not _is_installed(name):
                top = name.partition(".")[0]
                reached += [importlib.import_module(name), importlib.import_module(top)]
    defaults = function.__defaults__, function.__kwdefaults__
    named = _attributes_named(attributes, [*reached, *closure])
    return [function.__code__, defaults, closure, reached, named, _members(vars(function))]


def _attributes_named(names: tuple[str, ...], values: list[Any]) -> list[Any]:
    """What `fhlib.name` and `fhlib.package.name` may mean. fhlib is too big to count whole."""
    found, modules = [], [value for value in values if isinstance(value, ModuleType)]
    for module in modules:
        if module.__name__.partition(".")[0] == "fhlib":
            for value in (getattr(module, name, None) for name in names):
                if not isinstance(value, ModuleType):
                    found += [] if value is None else [value]
                elif value not in modules:
                    modules.append(value)
    return found


@functools.cache
def _code_digest(code: CodeType) -> str:
    starred = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    signature = code.co_varnames, code.co_argcount, code.co_kwonlyargcount, starred
    return Keys()([signature, code.co_freevars, code.co_exceptiontable, *_instructions(code)])


def _instructions(code: CodeType) -> list[tuple[str, Any]]:
    """Operations and their arguments, without line numbers or the docstring."""
    return [
        (step.opname, code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval)
        for step in dis.get_instructions(code)
        if step.opname != "EXTENDED_ARG"
    ]


@functools.cache
def _names(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """The globals, attributes and imported modules that code and its inner functions name."""
    used, attributes, imports = set(), set(code.co_names), set()
    steps = _instructions(code)
    for index, (operation, argument) in enumerate(steps):
        if operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            used.add(argument)
        elif operation == "IMPORT_NAME":
            imports.add("." * steps[index - 2][1] + argument)
        elif isinstance(argument, CodeType):
            for names, more in zip((used, attributes, imports), _names(argument), strict=True):
                names.update(more)
    return tuple(tuple(sorted(names)) for names in (used, attributes, imports))


@functools.cache
def _is_installed(module: str) -> bool:
    """Whether a module belongs to Python or to an installed package, which nobody edits."""
    top = module.partition(".")[0]
    if top in ("fhlib", "__main__"):
        return False
    try:
        spec = importlib.util.find_spec(top)
    except ValueError:
        return False
    if spec is None:
        return False
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
    return (
        spec.origin in ("built-in", "frozen")
        or place.is_relative_to(sysconfig.get_path("stdlib"))
        or bool({"site-packages", "dist-packages"} & set(place.parts))
    )


def _is_importable(cls: type) -> bool:
    """A class that `type(...)` or `exec` makes may claim a module that does not hold it."""
    written_in_c = not any(isinstance(member, FunctionType) for member in vars(cls).values())
    return written_in_c or hasattr(sys.modules.get(cls.__module__), cls.__qualname__.split(".")[0])


def _version(module: str) -> str:
    return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))
