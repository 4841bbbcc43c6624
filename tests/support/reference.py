"""The API reference, from the public names' signatures and docstrings."""

import ast
import inspect
import re
import textwrap
from dataclasses import is_dataclass

import tasklib
from tasklib.results.marks import listed_fields
from tasklib.tasks import result_type
from tasklib.vendoring.result_typings import _field_docstrings
from tools.harness.downloads import ROOT

_CLASSES = ("Model", "Entry", "Index", "Session", "Drawing")


def api():
    public = {name: getattr(tasklib, name) for name in tasklib.__all__}
    functions = [it for it in public.values() if inspect.isfunction(it)]
    records = [it for name, it in public.items() if is_dataclass(it) and name not in _CLASSES]
    results = [it for it in records if issubclass(it, tasklib.Result)]
    sections = [
        "## Functions",
        *(_function(_definition(it), "tasklib.") for it in functions),
        *(part for name in _CLASSES for part in _class(public[name], "##")),
        "## Results",
        "| Task | Result |\n| --- | --- |\n"
        + "\n".join(
            f"| `{task}` | [`{(name := result_type(task).__name__)}`](#{name.lower()}) |" for task in tasklib.Task
        ),
        *(part for it in (tasklib.Result, *results) for part in _class(it, "###")),
        "## Other records",
        *(part for it in records if it not in results for part in _class(it, "###")),
        "## JavaScript's functions",
        *_javascript(),
    ]
    return "\n\n".join(sections) + "\n"


def _definition(thing):
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(thing))).body
    return definition


def _class(kind, level):
    yield f"{level} {kind.__name__}"
    if summary := ast.get_docstring(_definition(kind)):
        yield _prose(summary)
    # What a result inherits from `Result` stands there, once.
    own = [
        it for it in kind.__mro__ if it.__module__.startswith("tasklib") and (it is kind or it is not tasklib.Result)
    ]
    statements = [(it, statement) for it in reversed(own) for statement in _definition(it).body]
    shown = {field.name for field in listed_fields(kind)} if is_dataclass(kind) else ()
    fields = {
        name: f"- `{name}: {_type(statement.annotation)}` {' '.join(_field_docstrings(it).get(name, '').split())}".strip()
        for it, statement in statements
        if isinstance(statement, ast.AnnAssign) and (name := statement.target.id) in shown and name[0] != "_"
    }
    if fields:
        yield "\n".join(fields.values())
    methods = [it for _, it in statements if isinstance(it, (ast.FunctionDef, ast.AsyncFunctionDef))]
    for name, method in {it.name: it for it in methods if ast.get_docstring(it)}.items():
        if not name.startswith("_") or name == "__init__":
            yield _function(method, f"{kind.__name__}.")


def _type(annotation):
    if isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value) == "Annotated":
        annotation = annotation.slice.elts[0]
    return ast.unparse(annotation)


def _function(definition, owner):
    for argument in ast.walk(definition.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    arguments = re.sub(r"^self(, )?", "", ast.unparse(definition.args))
    is_property = "property" in map(ast.unparse, definition.decorator_list)
    yields = any(isinstance(node, ast.Yield) for node in ast.walk(definition))
    lead = "await " if isinstance(definition, ast.AsyncFunctionDef) and not yields else ""
    call = f"{owner}{definition.name}".removesuffix(".__init__") + ("" if is_property else f"({arguments})")
    return f"**`{lead}{call}`**\n\n{_prose(ast.get_docstring(definition) or '')}"


def _prose(docstring):
    """Turn the sections of a docstring in Google's style into lists."""
    text = re.sub(r"\n {8}", " ", docstring)
    text = re.sub(r"(?m)^ {4}(\w+): ", r"- `\1`: ", text)
    text = text.replace("Args:\n", "").replace("Raises:\n", "It raises:\n\n").replace("Returns:", "It returns:")
    return text.replace("\n    ", " ")


def _javascript():
    declarations = (ROOT / "web/types.d.ts").read_text()
    yield "Beside `load`, `draw` and `openSession`, whose types follow from the task, `tasklib.d.ts` declares these."
    found = re.findall(r"(?m)^(?:/\*\* .*\n)?export function .*(?:\n[ )}].*)*", declarations)
    yield "```ts\n" + "\n".join(found).replace("export ", "") + "\n```"
