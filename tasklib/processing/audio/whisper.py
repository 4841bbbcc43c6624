"""Choosing Whisper's tokens: greedily, and without timestamps, with which it skips and mishears more."""

from dataclasses import dataclass, field

import numpy as np

from tasklib.processing.activation import softmax
from tasklib.processing.audio.decoder import Decoding
from tasklib.recipe import SpeechTokens
from tasklib.tensors import Array

_MOST_TOKENS = 224
"""It was trained on no more for one window."""
_TOKENS_PER_SECOND = 20
"""Nobody speaks faster, in any script."""
_SLACK_SECONDS = 1
NO_SPEECH = 0.6
"""OpenAI's `no_speech_threshold`."""
_LEAST_LOG_PROBABILITY = -1
"""OpenAI's `logprob_threshold`."""
_ODDS_AGAINST_WORD = 6
"""For one word in loud music, no speech is up to 4.5 times as likely as that word. For music alone it is 9 or more."""
_OPENING_TOKENS = 8
"""How many tokens show whether a doubted window holds a sentence after all."""
_LEAST_DIFFERENT_TOKENS = 6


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
    is_doubted = no_speech > min(no_speech_threshold, _ODDS_AGAINST_WORD * word)

    probabilities: list[float] = []
    for _ in range(min(_MOST_TOKENS, round((seconds + _SLACK_SECONDS) * _TOKENS_PER_SECOND))):
        allowed = logits[: tokens.end + 1].copy()
        allowed[suppressed] = -np.inf
        token = int(allowed.argmax())
        if is_doubted:
            probabilities.append(softmax(logits)[token])
            if token == tokens.end or len(probabilities) == _OPENING_TOKENS:
                if not _is_a_sentence([*reading.ids, token], probabilities):
                    return Reading()
                is_doubted = False
        if token == tokens.end:
            return reading
        reading.ids.append(token)
        if decoding.attention is not None:
            reading.attention.append(decoding.attention)
        logits = await decoding.step(token)
    reading.is_finished = False
    return reading


def _is_a_sentence(ids: list[int], probabilities: list[float]) -> bool:
    """What it makes up for a noise is improbable, or is a word or two, perhaps over and over."""
    return len(set(ids)) >= _LEAST_DIFFERENT_TOKENS and np.log(probabilities).mean() > _LEAST_LOG_PROBABILITY


def without_loop(ids: list[int]) -> list[int]:
    """Keep one round of the loop in which an unfinished reading ends."""
    for period in range(1, len(ids) // 3 + 1):
        if ids[-3 * period : -period] == ids[-2 * period :]:
            end = len(ids)
            while end >= 2 * period and ids[end - 2 * period : end - period] == ids[end - period : end]:
                end -= 1
            return ids[: end - period + 1]
    return ids
