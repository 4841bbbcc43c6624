"""tasklib.d.ts: the declarations in web/, and what follows from the tasks, the catalog, the options and the results."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import tasklib
from tasklib import Entry, Runtime, Task
from tasklib.interpreter.tools import WEB
from tasklib.loading.engines import engine_option_names
from tasklib.options import DRAW_OPTIONS, LOAD_OPTIONS, PREDICT_OPTIONS, Option
from tasklib.results.marks import camel_case
from tasklib.runtimes.packages import BUILDS
from tasklib.tasks import pipeline_class, result_type
from tasklib.vendoring.result_typings import comment, interfaces

_INPUT_TYPES = {"picture": "Picture", "text": "string", "sound": "Sound"}
_ONLY_IN_PYTHON = ("canvas", "bgr")


def typings() -> str:
    results = list(dict.fromkeys(map(result_type, Task)))
    drawable = " | ".join(result.__name__ for result in results if result._SHAPES)
    backends = [build.backend for builds in BUILDS.values() for build in builds]
    session_options = [name for name in engine_option_names(None) if name != "model"]
    draw_options = [name for name in DRAW_OPTIONS if name not in _ONLY_IN_PYTHON]
    lines = [
        "export as namespace tasklib;",
        _declarations("types.d.ts"),
        _declarations("index.d.ts"),
        f"export const Task: {json.dumps({task.name: task.name for task in Task})};",
        f"export const Runtime: {json.dumps(dict(Runtime.__members__))};",
        f"export type Backend = {_union([*backends, 'remote'])};\n",
        *interfaces([*results, tasklib.SearchResult]),
        f"export type DrawOptions = {_object_type(draw_options, DRAW_OPTIONS)};",
        comment("With a picture, the canvas takes its size and shows it. Without, the result goes over what is there."),
        f"export function draw(canvas: Canvas, result: {drawable}, picture?: CanvasImageSource, "
        "options?: DrawOptions): void;",
        f"export function draw(canvas: Canvas, result: {drawable}, options: DrawOptions): void;\n",
        f"export type SessionOptions = {_object_type(session_options, LOAD_OPTIONS)} & {{ runtime?: string }};",
        comment("Open a model without a task: tensors in, tensors out."),
        "export function openSession(model: FileSource, options?: SessionOptions & Abortable): Promise<Session>;",
    ]
    for task in Task:
        lines += _task(task)
    lines += _load()
    return "\n".join([*lines, ""])


def _declarations(name: str) -> str:
    """A file's first line is about that file itself."""
    return (WEB / name).read_text("utf-8").split("\n", 1)[1]


def _task(task: Task) -> Iterator[str]:
    pipeline, entries = pipeline_class(task), tasklib.list_models(task)
    name, _, _ = entries[0].name.split(".")
    inputs = ", ".join(f"{argument}: {_INPUT_TYPES[kind]}" for argument, kind in pipeline.INPUTS.items())
    load_options = _object_type([*pipeline.LOAD_OPTIONS, *pipeline.DEFAULTS], LOAD_OPTIONS)
    yield f"\nexport type {name}Options = {_object_type(pipeline.DEFAULTS, PREDICT_OPTIONS)} & OldPredictOptions;"
    yield f"export type {name}LoadOptions = {load_options} & OldLoadOptions;"
    yield f"export type {name}Model = Model<[{inputs}], {name}Options, {result_type(task).__name__}>;"

    yield f"export const {name}: {{"
    for model, rows in groupby(entries, lambda entry: entry.name.split(".")[1]):
        yield f"  {model}: {{"
        for entry in rows:
            options = f"{name}LoadOptions & {_options_of([entry], entry.runtime)}"
            yield f"    {comment(entry.description)}"
            yield f"    {entry.runtime}: Entry<{options}, {name}Model>;"
        yield "  };"
    yield "};"


def _load() -> Iterator[str]:
    """With an overload for each task, a mistyped option would be reported as a wrong task."""
    names = {task: tasklib.list_models(task)[0].name.partition(".")[0] for task in Task}
    for task, name in names.items():
        own = _options_of(tasklib.list_models(task), None)
        yield f"type {name}Loading = {name}LoadOptions & {own} & Abortable & {{ runtime?: string }};"
    yield "interface Tasks {"
    for task, name in names.items():
        for spelling in (task.value, task.name, name):
            yield f"  {json.dumps(spelling)}: {{ options: {name}Loading; model: {name}Model }};"
    yield "}"
    yield "type ModelSource = FileSource | File[] | FileList;"
    options, model = 'Tasks[T]["options"]', 'Promise<Tasks[T]["model"]>'
    # Only one of these takes two arguments, and only one takes three. So an error is never about the other.
    second = f"modelOrOptions?: Given extends ModelSource ? Given : {options}"
    yield f"export function load<T extends keyof Tasks, Given>(task: T, {second}): {model};"
    rest = f"model: ModelSource, options: {options} | undefined"
    yield f"export function load<T extends keyof Tasks>(task: T, {rest}): {model};"


def _options_of(entries: Iterable[Entry[Any]], runtime: Runtime | None) -> str:
    """The type of a runtime's options, and of those that pick among these entries' variants."""
    types = {name: [LOAD_OPTIONS[name].kind.typescript] for name in engine_option_names(runtime)}
    for entry in entries:
        for name, choice in entry._choices().items():
            types.setdefault(name, []).append(choice.kind.typescript)
    return _object_type(types, LOAD_OPTIONS, {name: " | ".join(each) for name, each in types.items()})


def _object_type(names: Iterable[str], table: Mapping[str, Option], types: Mapping[str, str] | None = None) -> str:
    lines = ["{"]
    for name in dict.fromkeys(names):
        lines.append(f"  {comment(table[name].meaning)}")
        lines.append(f"  {camel_case(name)}?: {types[name] if types else table[name].kind.typescript};")
    return "\n".join([*lines, "}"])


def _union(values: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(map(json.dumps, values)))
