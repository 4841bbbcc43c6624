"""Choosing Whisper's tokens: greedily, and without timestamps, with which it skips and mishears more."""

from dataclasses import dataclass, field, replace

import numpy as np

from tasklib.core.recipe import SpeechTokens
from tasklib.core.tensors import Array
from tasklib.processing.activation import softmax
from tasklib.processing.audio.decoder import Decoding

_MOST_TOKENS = 224
"""It was trained on no more for one window."""
_TOKENS_PER_SECOND = 20
"""Nobody speaks faster, in any script."""
_SLACK_SECONDS = 1
NO_SPEECH = 0.6
"""OpenAI's `no_speech_threshold`."""
_LEAST_LOG_PROBABILITY = -1
"""OpenAI's `logprob_threshold`."""
_DOUBTFUL_ODDS, _HOPELESS_ODDS = 6, 25
"""How much likelier no speech is than the likeliest word. For one word in loud music, that is up to 4.5. For music
alone it is 9 or more, and for hum and noise over 30."""
_SENTENCE_TOKENS = 8
"""What it makes up for a noise is shorter, or improbable, or never ends."""


@dataclass
class Reading:
    """What is said in one window."""

    language: str | None = None
    prompt: list[int] = field(default_factory=list)
    """The tokens that set the language and the task."""
    ids: list[int] = field(default_factory=list)
    attention: list[Array] = field(default_factory=list)
    """Where it listened for each id, if the decoder tells that."""
    is_finished: bool = True
    """False if it ran out of tokens, in a loop or in very dense speech."""


async def read_window(
    decoding: Decoding,
    tokens: SpeechTokens,
    captions: list[int],
    seconds: float,
    language: str | None,
    no_speech_threshold: float = NO_SPEECH,
) -> Reading:
    """Read a window that the encoder has heard. With no language, that is detected.

    `captions` are the tokens that would open a caption such as [Music], and that are never chosen.
    """
    reading = Reading(prompt=[tokens.start])
    if tokens.languages and tokens.transcribe:
        first = await decoding.step(tokens.start)
        reading.language = language or max(tokens.languages, key=lambda code: first[tokens.languages[code]])
        reading.prompt += [tokens.languages[reading.language], tokens.transcribe]
        *_, logits = await decoding.steps([*reading.prompt[1:], tokens.no_timestamps])
    else:
        first, logits = await decoding.steps([tokens.start, tokens.no_timestamps])
    suppressed = np.array([token for token in tokens.suppressed if token < tokens.end], int)
    # Whisper says that nobody speaks with a token of its own, but for barking or music often with a caption.
    speech = 1 - softmax(first)[tokens.no_timestamps - 1]
    first_token = speech * softmax(logits)
    no_speech, word = 1 - speech + first_token[captions].sum(), np.delete(first_token, suppressed).max()
    if no_speech > _HOPELESS_ODDS * word:
        return Reading()
    is_doubted = no_speech > min(no_speech_threshold, _DOUBTFUL_ODDS * word)

    log_probabilities: list[float] = []
    for _ in range(min(_MOST_TOKENS, round((seconds + _SLACK_SECONDS) * _TOKENS_PER_SECOND))):
        allowed = logits[: tokens.end + 1].copy()
        allowed[suppressed] = -np.inf
        token = int(allowed.argmax())
        if token == tokens.end:
            return Reading() if is_doubted and len(reading.ids) < _SENTENCE_TOKENS else reading
        if is_doubted and len(reading.ids) < _SENTENCE_TOKENS:
            log_probabilities.append(np.log(softmax(logits)[token]))
            if sum(log_probabilities) < _SENTENCE_TOKENS * _LEAST_LOG_PROBABILITY:
                return Reading()
        reading.ids.append(token)
        if decoding.attention is not None:
            reading.attention.append(decoding.attention)
        logits = await decoding.step(token)
    return Reading() if is_doubted else replace(reading, is_finished=False)


def without_loop(ids: list[int]) -> list[int]:
    """Keep one round of the loop in which an unfinished reading ends."""
    for period in range(1, len(ids) // 3 + 1):
        if ids[-3 * period : -period] == ids[-2 * period :]:
            end = len(ids)
            while end >= 2 * period and ids[end - 2 * period : end - period] == ids[end - period : end]:
                end -= 1
            return ids[: end - period + 1]
    return ids
