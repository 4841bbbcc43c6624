"""The built-in models that take text."""

from tasklib.catalog.entry import Entry, Variant, built, index
from tasklib.catalog.publishers import (
    GOOGLE_STORAGE,
    OWN_MODEL,
    TF_HUB,
    TFJS_MODELS,
    checkpoint,
    export,
    mediapipe_variant,
    single_variant,
)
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
_ALWAYS_ANSWERS = Recipe(defaults={"allow_none": False})
_MAY_DECLINE = Recipe(defaults={"allow_none": True})
_MOBILEBERT_TFJS = f"{TF_HUB}/tensorflow/tfjs-model/mobilebert/1"
_SST2_COMMIT = "0b6928efcb76139cae2c6881d49cda67fe119f42"
_SQUAD_COMMIT = "bdbb0a5e9c617c3c7ea9f3cbaf2be3ad871bcd7d"
_MINILM = single_variant(
    export(
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    )
)
_MINILM_CHECKPOINT = checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
)
_MULTILINGUAL_AT = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
_MULTILINGUAL = single_variant(
    Source(
        "hf:{}@{}".format(*_MULTILINGUAL_AT),
        "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f",
        "onnx/model_quint8_avx2.onnx",
    )
)
_MULTILINGUAL_CHECKPOINT = checkpoint(
    *_MULTILINGUAL_AT, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
)
_NER_AT = "dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"


@index(Task.SENTIMENT_DETECTION)
class SentimentDetection:
    """Is this text positive, or negative?"""

    class DistilBert:
        ONNX = Entry[SentimentResult](
            "DistilBERT, trained on English film reviews (SST-2)",
            single_variant(
                export(
                    "Xenova/distilbert-base-uncased-finetuned-sst-2-english",
                    _SST2_COMMIT,
                    "79b45c7fd8c2673aa53615aba07caeb2de798f63a95a2393a365982429c94f7f",
                    once_at=(_SST2_COMMIT, "main"),
                )
            ),
            _POLARITY,
            megabytes=67,
        )
        TFLite = built(
            ONNX,
            checkpoint(
                "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
                "714eb0fa89d2f80546fda750413ed43d93601a13",
                "7c3919835e442510166d267fe7cbe847e0c51cd26d9ba07b89a57b952b49b8aa",
            ),
            megabytes=268,
        )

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

    class Toxicity:
        TFJS = Entry[SentimentResult](
            "Seven kinds of toxic comment, in English",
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
            "MiniLM: any `labels` that you name, in English",
            _MINILM,
            Recipe(text=TextRecipe(max_length=256, embeds=True)),
            megabytes=24,
        )
        TFLite = built(ONNX, _MINILM_CHECKPOINT, megabytes=91)

    class MultilingualZeroShot:
        ONNX = Entry[ClassificationResult](
            "MiniLM: any `labels` that you name, in 50 languages",
            _MULTILINGUAL,
            Recipe(text=TextRecipe(max_length=128, embeds=True)),
            megabytes=127,
        )
        TFLite = built(ONNX, _MULTILINGUAL_CHECKPOINT, megabytes=480)

    class CustomModel:
        TFLite = TFJS = MediaPipe = ONNX = Remote = Entry[ClassificationResult](OWN_MODEL)


@index(Task.QUESTION_AND_ANSWER)
class QuestionAndAnswer:
    """Where in this passage is the answer?"""

    class TinyRoberta:
        ONNX = Entry[AnswerResult](
            "deepset's tinyroberta, trained on English questions (SQuAD 2)",
            single_variant(
                export(
                    "onnx-community/tinyroberta-squad2-ONNX",
                    "7c9f69b7e6228375169a4553bcfa6639152e3a69",
                    "4db70e7a019e32bf652fb9d30a5c24d18b6949fae2f1dd00d9fe6d43052b77cd",
                )
            ),
            _MAY_DECLINE,
            license="CC-BY-4.0",
            megabytes=82,
        )
        TFLite = built(
            ONNX,
            checkpoint(
                "deepset/tinyroberta-squad2",
                "12b287c9df677e28b07f0a023850dba68c997dbf",
                "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
            ),
            megabytes=327,
        )

    class DistilBert:
        ONNX = Entry[AnswerResult](
            "DistilBERT, trained on English questions (SQuAD)",
            single_variant(
                export(
                    "Xenova/distilbert-base-cased-distilled-squad",
                    _SQUAD_COMMIT,
                    "fb134f63a53c22ce070ccaedd3a299b57ed546e71ab391579e418e8d0bd69ee6",
                    once_at=(_SQUAD_COMMIT, "main"),
                )
            ),
            _ALWAYS_ANSWERS,
            megabytes=67,
        )
        TFLite = built(
            ONNX,
            checkpoint(
                "distilbert/distilbert-base-cased-distilled-squad",
                "564e9b582944a57a3e586bbb98fd6f0a4118db7f",
                "f198de8ef6e40aeccd6eaa86e34dde73c3bb4bf0e54003cd182a18c29a1811db",
            ),
            megabytes=261,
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
            _ALWAYS_ANSWERS,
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
            _ALWAYS_ANSWERS,
            megabytes=100,
        )

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[AnswerResult](OWN_MODEL)


@index(Task.TEXT_EMBEDDING)
class TextEmbedding:
    """Which texts have a similar meaning?"""

    class MiniLM:
        ONNX = Entry[EmbeddingResult](
            "all-MiniLM-L6-v2: 384 numbers, in English",
            _MINILM,
            Recipe(text=TextRecipe(max_length=256), embedding=EmbeddingRecipe(pooling="mean")),
            megabytes=24,
        )
        TFLite = built(ONNX, _MINILM_CHECKPOINT, megabytes=91)

    class Multilingual:
        ONNX = Entry[EmbeddingResult](
            "paraphrase-multilingual-MiniLM-L12-v2: 384 numbers, in 50 languages",
            _MULTILINGUAL,
            megabytes=127,
        )
        TFLite = built(ONNX, _MULTILINGUAL_CHECKPOINT, megabytes=480)

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[EmbeddingResult](OWN_MODEL)


@index(Task.ENTITY_RECOGNITION)
class EntityRecognition:
    """Which words name people, places and organisations?"""

    class BertNER:
        ONNX = Entry[EntityResult](
            "BERT, trained on English news (CoNLL-2003): PER, LOC, ORG and MISC",
            [
                Variant(
                    [
                        export(
                            "Xenova/bert-base-NER",
                            "8e892123e8b7c2c0c2bd1dcb598b7d244c4e53aa",
                            "caaee70a5518ec7f9e46e5308fcc9263a8c227703a9ce46cf61c69a552349648",
                            once_at=("main",),
                        )
                    ],
                    {"variant": "int8"},
                ),
                Variant([Source("hf:{}@{}".format(*_NER_AT), file="onnx/model.onnx")], {"variant": "float"}),
            ],
            license="MIT",
            megabytes=109,
        )
        TFLite = built(
            ONNX,
            checkpoint(*_NER_AT, "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34"),
            megabytes=434,
        )

    class CustomModel:
        TFLite = ONNX = Remote = Entry[EntityResult](OWN_MODEL)
