"""XLM-R's tokenizer.json of 9 MB behind the script tag, beside @huggingface/tokenizers."""

from statistics import median

from benchmarks.site import browser
from benchmarks.tables import head, row
from tools.harness import xquad
from tools.harness.exports import hub_files

_NAME = "FacebookAI/xlm-roberta-base"


def main() -> None:
    hub_files(_NAME, "tokenizer.json")
    settings = {"folder": f"/exports/hub/{_NAME}/", "text": xquad.passage(2000)}
    runs: dict[str, list[list[float]]] = {"tasklib": [], "peer": []}
    with browser() as call:
        for _ in range(3):
            for contender, figures in runs.items():
                figures.append(call("tokenizer", contender, **settings))
    head("", "Loading", "Memory, MB", "2,000 words", "Their tokens")
    for contender, figures in runs.items():
        row(contender, *(round(median(column)) for column in zip(*figures, strict=True)))
