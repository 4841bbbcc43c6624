"""The last stage of a tokenizer.json: the tokens that go around a text, and between two."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tasklib.processing.text.tokenizers.stage import Settings, lacking


@dataclass(frozen=True)
class Template:
    start: tuple[int, ...] = ()
    between: tuple[int, ...] = ()
    end: tuple[int, ...] = ()
    marks_second_text: bool = True
    """Whether the second of two texts has the segment 1."""
    trims_spaces: bool = False
    """Whether a token's offsets leave out the spaces at its ends."""
    keeps_first_space: bool = False
    """Whether a text's first space stands for none, so that there is nothing to leave out."""


def template_for(steps: Iterable[Settings]) -> Template:
    template = Template()
    for step in steps:
        if step["type"] not in ("ByteLevel", "BertProcessing", "RobertaProcessing", "TemplateProcessing"):
            raise lacking(f"the template {step['type']}")
        if step.get("trim_offsets"):
            template = replace(template, trims_spaces=True, keeps_first_space=step["add_prefix_space"])
        if step["type"] == "TemplateProcessing":
            template = _spelled_out(template, step)
        elif step["type"] != "ByteLevel":
            (_, first), (_, separator) = step["cls"], step["sep"]
            template = replace(template, start=(first,), between=(separator,), end=(separator,))
        if step["type"] == "RobertaProcessing":
            template = replace(template, between=template.between * 2, marks_second_text=False)
    return template


def _spelled_out(template: Template, step: Settings) -> Template:
    def gaps(items: Iterable[Settings]) -> list[tuple[int, ...]]:
        """Return the ids before, between and after the texts."""
        found: list[tuple[int, ...]] = [()]
        for item in items:
            if "Sequence" in item:
                found.append(())
            else:
                found[-1] += tuple(step["special_tokens"][item["SpecialToken"]["id"]]["ids"])
        return found

    start, end = gaps(step["single"])
    _, between, _ = gaps(step["pair"])
    marks_second_text = any(item["Sequence"]["type_id"] for item in step["pair"] if "Sequence" in item)
    return replace(template, start=start, between=between, end=end, marks_second_text=marks_second_text)
