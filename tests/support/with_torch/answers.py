"""Prints what `transformers` answers, for the benchmark of quality. It runs in PyTorch's environment.

Its argument is a JSON file with a task, a checkpoint's name, the inputs, and any options.
"""

import json
import sys
import wave
from pathlib import Path

import numpy as np
import torch
import transformers as t
from PIL import Image
from sentence_transformers import SentenceTransformer


def sentiment_detection(name, inputs):
    model, tokenizer = t.AutoModelForSequenceClassification.from_pretrained(name), t.AutoTokenizer.from_pretrained(name)
    return [it["label"].lower() for it in t.TextClassificationPipeline(model=model, tokenizer=tokenizer)(inputs)]


def text_embedding(name, inputs):
    return SentenceTransformer(name).encode(inputs, normalize_embeddings=True).tolist()


def nl_classification(name, inputs, labels):
    vectors = np.array(text_embedding(name, labels + inputs))
    return [labels[best] for best in (vectors[len(labels) :] @ vectors[: len(labels)].T).argmax(axis=1)]


def question_and_answer(name, inputs):
    """Version 5 has no pipeline for this. The best span of up to 30 tokens must beat the first token."""
    model, tokenizer = t.AutoModelForQuestionAnswering.from_pretrained(name), t.AutoTokenizer.from_pretrained(name)
    for question, passage in inputs:
        tokens = tokenizer(question, passage, truncation="only_second", max_length=512, return_tensors="pt")
        found, inside = model(**tokens), np.array([part == 1 for part in tokens.sequence_ids()])
        scores = found.start_logits.numpy().T + found.end_logits.numpy()
        allowed = np.tril(np.triu(np.outer(inside, inside)), 29)
        first, last = np.unravel_index(np.where(allowed, scores, -np.inf).argmax(), scores.shape)
        start, end = tokens.token_to_chars(first).start, tokens.token_to_chars(last).end
        yield passage[start:end] if scores[first, last] > scores[0, 0] else ""


def entity_recognition(name, inputs):
    model, tokenizer = t.AutoModelForTokenClassification.from_pretrained(name), t.AutoTokenizer.from_pretrained(name)
    for found in t.TokenClassificationPipeline(model=model, tokenizer=tokenizer, aggregation_strategy="first")(inputs):
        yield [(it["entity_group"], it["start"], it["end"]) for it in found]


def image_embedding(name, inputs):
    from tasklib.conversion.checkpoint import load_checkpoint  # It finds a processor that needs no torchvision.

    checkpoint = load_checkpoint(name)
    for path in inputs:
        [vector] = checkpoint.model(**checkpoint.processor(Image.open(path), return_tensors="pt")).pooler_output
        yield (vector / vector.norm()).tolist()


def speech_recognition(name, inputs):
    model, processor = t.WhisperForConditionalGeneration.from_pretrained(name), t.WhisperProcessor.from_pretrained(name)
    for path in inputs:
        with wave.open(path) as file:
            samples, rate = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 2**15, file.getframerate()
        features = processor(samples, sampling_rate=rate, return_tensors="pt").input_features
        yield processor.batch_decode(model.generate(features), skip_special_tokens=True)[0]


torch.set_grad_enabled(False)
asked = json.loads(Path(sys.argv[1]).read_text())
print(json.dumps(list(globals()[asked.pop("task").replace("-", "_")](**asked))))
