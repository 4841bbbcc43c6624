"""Word error rate under hum, noise, music, bangs and level differences, beside the same Whisper run bare."""

import numpy as np

import tasklib.sync
from benchmarks.tables import head, row
from tools.harness.exports import whisper
from tools.harness.speech import CONDITIONS, RATE, BareWhisper, recordings, word_errors, words


def main() -> None:
    bare = BareWhisper(whisper())
    head("Condition", "Words", "Bare, %", "`predict`, %", "`stream`, %")
    with tasklib.sync.load("speech-recognition", whisper(), sample_rate=RATE) as model:
        for condition in CONDITIONS:
            errors, count = np.zeros(3), 0
            for samples, said in recordings(condition):
                streamed = " ".join(result.text for result in model.stream(np.array_split(samples, 100)))
                texts = bare.text(samples), model.predict(samples).text, streamed
                errors += [word_errors(said, words(text)) for text in texts]
                count += len(said)
            row(condition, count, *(f"{100 * share:.1f}" for share in errors / count))
