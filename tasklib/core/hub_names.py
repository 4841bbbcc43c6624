"""Hugging Face's names for our tasks, where they differ. They are only suggested, since some mean more there."""

OUR_TASK_NAMES = {
    "text-classification": "nl-classification",
    "zero-shot-classification": "nl-classification",
    "sentiment-analysis": "sentiment-detection",
    "question-answering": "question-and-answer",
    "token-classification": "entity-recognition",
    "ner": "entity-recognition",
    "feature-extraction": "text-embedding",
    "sentence-similarity": "text-embedding",
    "image-feature-extraction": "image-embedding",
    "automatic-speech-recognition": "speech-recognition",
    "image-to-image": "super-resolution",
    "keypoint-detection": "pose-landmarks",
}
