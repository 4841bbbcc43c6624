"""Q&A and sentiment beside Transformers.js on the same files, and our own cost on the small text model."""

from statistics import median

from benchmarks.site import browser
from benchmarks.tables import head, row, spread
from tools.harness import xquad
from tools.harness.exports import converted


def main() -> None:
    pairs, answers = xquad.questions(every=1)
    place = answers.index("Kawann Short")
    cases = {
        "squad": (pairs[place], answers[place]),
        "sst2": (["A warm, funny film that I would gladly see again."], "POSITIVE"),
    }
    head("Model", "Page", "tasklib", "Transformers.js", "Ratio")
    for name, (inputs, expected) in cases.items():
        for isolated in (False, True):
            with browser(isolated=isolated) as call:
                ours, peer = call(
                    "texts", "transformer", name=converted(name).name, inputs=inputs, expected=expected
                ).values()
            row(name, "isolated" if isolated else "plain", spread(ours), spread(peer), median(ours) / median(peer))

    with browser(isolated=True) as call:
        ours, bare = call(
            "texts", "small", model="/data/models/test_model_nl_classifier_with_regex_tokenizer.tflite"
        ).values()
    print()
    head("Small text model", "Bare", "Our own cost")
    row(spread(ours), spread(bare), median(ours) - median(bare))

    with browser() as call:
        before, after = call("texts", "heapSizes", name=converted("sst2").name)
    print(f"\nPython's heap: {before / 1e6:.1f} MB with no model, and {after / 1e6:.1f} MB with DistilBERT.")
