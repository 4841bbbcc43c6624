"""The code in the manual, and its generated tables. `python -m tests.support.manual` rewrites those."""

import json
import re
from itertools import groupby

import tasklib
from tasklib.options import DRAW_OPTIONS, LOAD_OPTIONS, PREDICT_OPTIONS
from tasklib.results.marks import camel_case
from tasklib.tasks import pipeline_class
from tests.support import matrix
from tests.support.catalog import address_of
from tests.support.entries import RUNS
from tests.support.reference import api
from tools.harness.downloads import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

RUN_ON = {run.entry.name: run.weights for run in RUNS}
QUALITY = json.loads((ROOT / "benchmarks/quality.json").read_text())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def examples(page, language):
    """Each block of code, with the output that the page shows below it."""
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", page.read_text())


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def table(head, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def models():
    def row(entry):
        name = entry.name.partition(".")[2]
        choices = {key: dict.fromkeys(str(v.choice[key]) for v in entry._variants) for key in entry._choices()}
        options = "; ".join(f"`{camel_case(key)}` {', '.join(values)}" for key, values in choices.items())
        host = re.sub(r"https://([^/]+).*", r"\1", address_of(entry))
        return [
            f"`{name}`",
            entry.description + ", built from its checkpoint" * entry._is_built,
            f"{entry.megabytes:g}",
            options,
            host,
            entry.license,
            RUN_ON.get(entry.name, "no real weights"),
            QUALITY.get(entry.name, ""),
        ]

    built_in = [entry for entry in tasklib.list_models() if entry._variants]
    return "\n".join(
        f"## {task}\n\n"
        + table(["Entry", "What it is", "MB", "Variants", "Host", "Licence", "Run on", "Quality"], map(row, entries))
        for task, entries in groupby(built_in, lambda entry: entry.name.split(".")[0])
    )


def defaults():
    def row(task):
        entry = tasklib.list_models(task)[0]
        return [f"`{task}`", entry.description, f"{entry.megabytes:g}"]

    return table(["Task", "Default model", "MB"], map(row, tasklib.Task))


def support():
    def cell(task, runtime):
        rows = [row for row in matrix.ROWS + matrix.CONVERTED_ROWS if (row.task, row.runtime) == (task, runtime)]
        return ", ".join(dict.fromkeys(backend for row in rows for backend in row.backends))

    return table(
        ["Task", *matrix.BACKENDS], [[task, *(cell(task, it) for it in matrix.BACKENDS)] for task in tasklib.Task]
    )


def options():
    def tasks_of(name):
        taking = [task for task in tasklib.Task if name in pipeline_class(task).DEFAULTS]
        return ", ".join(task.replace("-", " ") for task in taking) or "all that take an image"

    def value_of(option):
        return re.sub(r"'([\w-]+)'", r'`"\1"`', option.kind.expected)

    of_predict = [[f"`{name}`", tasks_of(name), value_of(it), it.meaning] for name, it in PREDICT_OPTIONS.items()]
    as_in_predict = {name: (it.meaning, it.kind.expected) for name, it in PREDICT_OPTIONS.items()}
    of_load = [
        [f"`{name}`", value_of(it), it.meaning]
        for name, it in LOAD_OPTIONS.items()
        if (it.meaning, it.kind.expected) != as_in_predict.get(name)
    ]
    return (
        "## Of `predict`, and of `load` as its defaults\n\n"
        + table(["Option", "Tasks", "Value", "Meaning"], of_predict)
        + "\n## Of `load` alone\n\n"
        + table(["Option", "Value", "Meaning"], of_load)
        + "\n## Of `draw`\n\n"
        + table(
            ["Option", "Value", "Meaning"],
            [[f"`{name}`", value_of(it), it.meaning] for name, it in DRAW_OPTIONS.items()],
        )
    )


def with_current_tables(page):
    tables = {"models": models, "defaults": defaults, "support": support, "options": options, "api": api}
    return re.sub(
        r"(?s)<!-- (\w+) -->\n.*?<!-- end -->",
        lambda it: f"<!-- {it[1]} -->\n{tables[it[1]]()}<!-- end -->",
        page.read_text(),
    )


if __name__ == "__main__":
    for each in PAGES:
        each.write_text(with_current_tables(each))
