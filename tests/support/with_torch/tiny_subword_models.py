"""Saves tiny RoBERTa and XLM-R models with random weights and the real tokenizers, and prints what they find.

Usage: tiny_subword_models.py OUT QUESTION TEXT...
"""

import json
import sys
from pathlib import Path

import torch
import transformers

out, question, *texts = sys.argv[1:]
SIZES = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
FREE = {0: "batch", 1: "length"}


def saved(kind, name, folder, outputs, labels=("first", "second")):
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(name, initializer_range=0.6, **SIZES)
    config.id2label = dict(enumerate(labels))
    config.label2id = {label: index for index, label in enumerate(labels)}
    model = kind.from_config(config, attn_implementation="eager").eval()
    config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    sample = tokenizer(["Two texts", "of two different lengths"], padding=True, return_tensors="pt")
    names = ["input_ids", "attention_mask"]
    settings = {"input_names": names, "output_names": outputs, "dynamic_axes": dict.fromkeys(names, FREE)}
    torch.onnx.export(model, tuple(sample[name] for name in names), folder / "model.onnx", dynamo=False, **settings)
    return model


def best_answer(model, text):
    """The likeliest span of at most 30 tokens, as its characters and its probability."""
    prepared = tokenizer(question, text, return_tensors="pt")
    passage = [place for place, sequence in enumerate(prepared.sequence_ids()) if sequence == 1]
    outputs = model(**prepared)
    starts, ends = (outputs[name][0, [0, *passage]].softmax(-1)[1:] for name in ("start_logits", "end_logits"))
    chances = torch.outer(starts, ends).triu().tril(29)
    first, last = divmod(int(chances.argmax()), len(passage))
    span = text[prepared.token_to_chars(passage[first]).start : prepared.token_to_chars(passage[last]).end]
    return {"text": span.strip(), "score": float(chances.max())}


def zero_shot(model, **options):
    run = transformers.ZeroShotClassificationPipeline(model=model, tokenizer=tokenizer)
    results = [run(text, candidate_labels=["history", "travel and roads", "塔"], **options) for text in texts]
    return [dict(zip(result["labels"], result["scores"], strict=True)) for result in results]


found = {}
for family, name in {"roberta": "FacebookAI/roberta-base", "xlm-r": "FacebookAI/xlm-roberta-base"}.items():
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    classifier = saved(
        transformers.AutoModelForSequenceClassification, name, Path(out, family, "classifier"), ["logits"]
    )
    answerer = saved(
        transformers.AutoModelForQuestionAnswering, name, Path(out, family, "answerer"), ["start_logits", "end_logits"]
    )
    verdicts = ["contradiction", "neutral", "entailment"][:: 1 if family == "roberta" else -1]
    judge = saved(transformers.AutoModelForSequenceClassification, name, Path(out, family, "nli"), ["logits"], verdicts)
    with torch.no_grad():
        found[family] = {
            "first": [
                float(classifier(**tokenizer(text, return_tensors="pt")).logits.softmax(-1)[0, 0]) for text in texts
            ],
            "answers": [best_answer(answerer, text) for text in texts],
            "shared": zero_shot(judge),
            "alone": zero_shot(judge, multi_label=True, hypothesis_template="It is about {}."),
        }
print(json.dumps(found))
