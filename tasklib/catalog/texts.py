"""The built-in models that take text."""

from tasklib.catalog.entry import Entry, Variant, index
from tasklib.catalog.publishers import GOOGLE_STORAGE, OWN_MODEL, TF_HUB, TFJS_MODELS, mediapipe_variant, single_variant
from tasklib.core.enums import Task
from tasklib.core.recipe import EmbeddingRecipe, Recipe, TextRecipe
from tasklib.loading.sources import Source
from tasklib.results import (
    AnswerResult,
    ClassificationResult,
    EmbeddingResult,
    EntityResult,
    SentimentResult,
)

_POLARITY = Recipe(labels=("negative", "positive"))
_QUANTISED_FILE = "onnx/model_quantized.onnx"
_MOBILEBERT_TFJS = f"{TF_HUB}/tensorflow/tfjs-model/mobilebert/1"
_MINILM = Source(
    "hf:Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    _QUANTISED_FILE,
)
_MULTILINGUAL_MINILM = Source(
    "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f",
    "onnx/model_quint8_avx2.onnx",
)


def _xenova(name: str, revision: str) -> list[Variant]:
    """Describe one of Xenova's quantised exports, at a pinned revision.

    The main branch comes second, for a mirror that has nothing else and for caches that were filled from it.
    """
    return single_variant(
        Source(f"hf:Xenova/{name}@{revision}", file=_QUANTISED_FILE),
        Source(f"hf:Xenova/{name}@main", file=_QUANTISED_FILE),
    )


@index(Task.SENTIMENT_DETECTION)
class SentimentDetection:
    """Is this text positive, or negative?"""

    class MovieReview:
        TFLite = Entry[SentimentResult](
            "Averaged word vectors, trained on English film reviews",
            single_variant(Source(f"{GOOGLE_STORAGE}/tfweb/models/movie_review_sentiment_classification.tflite")),
            _POLARITY,
            megabytes=0.7,
        )

    class MobileBert:
        TFLite = MediaPipe = Entry[SentimentResult](
            "MobileBERT, trained on English film reviews (SST-2)",
            [
                mediapipe_variant(
                    "text_classifier/bert_classifier/float32/1/bert_classifier.tflite",
                    "TextClassifier-MobileBERT",
                    "ed51b3985b8cfe3b16e0c70d0c706a0f04bc15d4",
                    "bert_classifier.tflite",
                    "9b45012ab143d88d61e10ea501d6c8763f7202b86fa987711519d89bfa2a88b1",
                )
            ],
            _POLARITY,
            megabytes=26,
        )

    class AverageWord:
        TFLite = MediaPipe = Entry[SentimentResult](
            "Averaged word vectors, trained on English film reviews (SST-2)",
            [
                mediapipe_variant(
                    "text_classifier/average_word_classifier/float32/1/average_word_classifier.tflite",
                    "TextClassifier-AverageWord",
                    "22c1175ba45ca7185c2e7f9484c6e705bb3f9230",
                    "average_word_classifier.tflite",
                    "13bf6f7f35964f1e85d6cc762ee7b1952009b532b233baa5bdb4bf7441097f34",
                )
            ],
            _POLARITY,
            megabytes=0.8,
        )

    class DistilBert:
        ONNX = Entry[SentimentResult](
            "DistilBERT, trained on English film reviews (SST-2)",
            _xenova("distilbert-base-uncased-finetuned-sst-2-english", "0b6928efcb76139cae2c6881d49cda67fe119f42"),
            _POLARITY,
            megabytes=67,
        )

    class Toxicity:
        TFJS = Entry[SentimentResult](
            "Insults, threats and five other kinds of toxic comment, in English",
            [
                Variant(
                    [
                        Source(f"{TFJS_MODELS}/savedmodel/toxicity/model.json"),
                        Source(f"{TF_HUB}/tensorflow/tfjs-model/toxicity/1/default/1/model.json?tfjs-format=file"),
                    ],
                    options={"vocab": f"{TFJS_MODELS}/savedmodel/universal_sentence_encoder/vocab.json"},
                )
            ],
            Recipe(defaults={"threshold": 0.85}),
            megabytes=29,
        )

    class CustomModel:
        TFLite = TFJS = MediaPipe = ONNX = Remote = Entry[SentimentResult](OWN_MODEL)


@index(Task.NL_CLASSIFICATION)
class NLClassification:
    """Which classes does this text belong to?"""

    class ZeroShot:
        ONNX = Entry[ClassificationResult](
            "MiniLM: any `labels` that you name, in English, with no training",
            single_variant(_MINILM),
            Recipe(text=TextRecipe(max_length=256, embeds=True)),
            megabytes=24,
        )

    class MultilingualZeroShot:
        ONNX = Entry[ClassificationResult](
            "MiniLM: any `labels` that you name, in 50 languages",
            single_variant(_MULTILINGUAL_MINILM),
            Recipe(text=TextRecipe(max_length=128, embeds=True)),
            megabytes=127,
        )

    class CustomModel:
        TFLite = TFJS = MediaPipe = ONNX = Remote = Entry[ClassificationResult](OWN_MODEL)


@index(Task.QUESTION_AND_ANSWER)
class QuestionAndAnswer:
    """Where in this passage is the answer?"""

    class DistilBert:
        ONNX = Entry[AnswerResult](
            "DistilBERT, trained on English questions (SQuAD)",
            _xenova("distilbert-base-cased-distilled-squad", "bdbb0a5e9c617c3c7ea9f3cbaf2be3ad871bcd7d"),
            megabytes=67,
        )

    class BertQA:
        TFLite = Entry[AnswerResult](
            "MobileBERT, trained on English questions (SQuAD)",
            single_variant(
                Source(
                    f"{GOOGLE_STORAGE}/download.tensorflow.org/models/tflite/task_library/bert_qa/android/"
                    "models_tflite_task_library_bert_qa_lite-model_mobilebert_1_metadata_1.tflite"
                ),
                Source(f"{TF_HUB}/tensorflow/lite-model/mobilebert/1/metadata/1?lite-format=tflite"),
            ),
            megabytes=100,
        )
        TFJS = Entry[AnswerResult](
            "MobileBERT, trained on English questions (SQuAD)",
            [
                Variant(
                    [Source(f"{_MOBILEBERT_TFJS}/model.json?tfjs-format=file")],
                    options={"vocab": f"{_MOBILEBERT_TFJS}/processed_vocab.json?tfjs-format=file"},
                )
            ],
            megabytes=100,
        )

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[AnswerResult](OWN_MODEL)


@index(Task.TEXT_EMBEDDING)
class TextEmbedding:
    """Which texts have a similar meaning?"""

    class MiniLM:
        ONNX = Entry[EmbeddingResult](
            "all-MiniLM-L6-v2 in int8: 384 numbers, for English",
            single_variant(_MINILM),
            Recipe(text=TextRecipe(max_length=256), embedding=EmbeddingRecipe(pooling="mean")),
            megabytes=24,
        )

    class Multilingual:
        ONNX = Entry[EmbeddingResult](
            "paraphrase-multilingual-MiniLM-L12-v2 in int8: 384 numbers, for 50 languages",
            single_variant(_MULTILINGUAL_MINILM),
            megabytes=127,
        )

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[EmbeddingResult](OWN_MODEL)


@index(Task.ENTITY_RECOGNITION)
class EntityRecognition:
    """Which words name people, places and organisations?"""

    class BertNER:
        ONNX = Entry[EntityResult](
            "BERT, trained on English news (CoNLL-2003): PER, LOC, ORG and MISC",
            [
                Variant([Source("hf:Xenova/bert-base-NER@main", file=_QUANTISED_FILE)], {"variant": "int8"}),
                Variant(
                    [Source("hf:dslim/bert-base-NER@d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc", file="onnx/model.onnx")],
                    {"variant": "float"},
                ),
            ],
            license="MIT",
            megabytes=109,
        )

    class CustomModel:
        TFLite = ONNX = Remote = Entry[EntityResult](OWN_MODEL)
