"""Speech recognition: what is said, and when?"""

import math
from collections.abc import Mapping
from contextlib import aclosing, closing

from tasklib.errors import InputError, ModelError, listed
from tasklib.host.interface import OnProgress
from tasklib.host.sounds import Recording, open_sound
from tasklib.processing.audio.cutting import Passages, Piece, Utterances, loud_times, pieces, quietest
from tasklib.processing.audio.decoder import Decoding, check_networks
from tasklib.processing.audio.mel import RATE, WINDOW, log_mel
from tasklib.processing.audio.whisper import Phrase, read_window
from tasklib.processing.text.reader import tokenizer_of
from tasklib.processing.text.tokenizers.staged import StagedTokenizer
from tasklib.recipe import Recipe, SoundRecipe
from tasklib.results import SpeechResult, SpeechSegment
from tasklib.tasks.pipeline import Hearing, Part, Pipeline

_USUAL_BANDS = 80
_SHORTEST_WORD = 5
"""In loud frames."""
_UNHEARD = 40
"""With this many loud frames after its last phrase, the model has stopped too early."""
_TIMING_SECONDS = 0.6
"""By how much the model's times may be off."""
_LEAD_SECONDS = 0.5


class SpeechRecognizer(Pipeline[SpeechResult]):
    INPUTS = {"audio": "sound"}
    PARTS = ("encoder", "decoder")
    WRITES_TEXT = True
    LOAD_OPTIONS = ()
    DEFAULTS = {"language": None, "sample_rate": None, "on_progress": None}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        check_networks(self.main, parts["decoder"])
        tokenizer = tokenizer_of(self.recipe) if self.recipe.text.stages else None
        if self.recipe.sound.speech is None or not isinstance(tokenizer, StagedTokenizer):
            raise ModelError("it needs Whisper's config.json, generation_config.json and tokenizer.json in its folder.")
        self._tokens, self._tokenizer = self.recipe.sound.speech, tokenizer
        _, bands, _ = self.main.signature.inputs[0].shape or ()
        self._bands = bands if bands > 0 else self.recipe.sound.band_count or _USUAL_BANDS
        self.recipe |= Recipe(sound=SoundRecipe(model_rate=RATE))
        self._check_language(self.recipe.defaults.get("language"))

    async def predict(
        self, audio: object, *, language: str | None, sample_rate: int | None, on_progress: OnProgress | None
    ) -> SpeechResult:
        self._check_language(language)
        recording = Recording(await open_sound(audio, RATE, sample_rate), RATE, on_progress)
        segments: list[SpeechSegment] = []
        recording.report(0)
        async with aclosing(pieces(recording.chunks(), Passages(WINDOW, RATE))) as passages:
            async for passage in passages:
                said, language = await self._transcribe(passage, language)
                segments += said
                recording.report(passage.start + len(passage.samples))
        recording.report(math.inf)
        return self._result(segments, language)

    def start_hearing(self) -> Hearing[SpeechResult]:
        return Hearing(Utterances(WINDOW, RATE), self._predict_utterance)

    async def _predict_utterance(self, utterance: Piece, *, language: str | None) -> SpeechResult | None:
        self._check_language(language)
        segments, language = await self._transcribe(utterance, language)
        return self._result(segments, language) if segments else None

    def _check_language(self, language: str | None) -> None:
        known = sorted(self._tokens.languages)
        if language and not known and language != "en":
            raise InputError("This model knows only English. For others, run: tasklib convert openai/whisper-tiny OUT")
        if language and known and language not in known:
            raise InputError(
                f"`language` must be a code that the model knows, not {language!r}: {listed(known, 'or')}."
            )

    async def _transcribe(self, piece: Piece, language: str | None) -> tuple[list[SpeechSegment], str | None]:
        """Read a piece of one window or less. Where the model stops before the sound does, it reads the rest again."""
        segments: list[SpeechSegment] = []
        loud, start, end = loud_times(piece.samples, RATE), 0, len(piece.samples)
        while len(loud) >= _SHORTEST_WORD:
            start = max(start, round((loud[0] - _LEAD_SECONDS) * RATE))
            with closing(Decoding(self.main, self.parts["decoder"])) as decoding:
                await decoding.hear(log_mel(piece.samples[start:], self._bands))
                phrases, spoken = await read_window(decoding, self._tokens, (end - start) / RATE, language)
            if len(phrases) > 1 and phrases[-1].end is None:
                phrases.pop()  # It was broken off, so it is read again.
            if not phrases:
                break
            language = spoken
            segments += self._segments(phrases, (piece.start + start) / RATE, (piece.start + end) / RATE)
            reached = start / RATE + max(phrases[-1].end or math.inf, 2 * _TIMING_SECONDS)
            if (loud > reached + _TIMING_SECONDS).sum() < _UNHEARD:
                break
            near = [round((reached + offset) * RATE) for offset in (-_TIMING_SECONDS, _TIMING_SECONDS)]
            start = quietest(piece.samples, near[0], near[1], RATE)
            loud = loud[loud > start / RATE]
        return segments, language

    def _segments(self, phrases: list[Phrase], start: float, end: float) -> list[SpeechSegment]:
        segments = []
        for phrase in phrases:
            text = self._tokenizer.decode(phrase.ids)
            if any(character.isalnum() for character in text):
                first, last = (min(start + time, end) for time in (phrase.start, phrase.end or math.inf))
                segments.append(SpeechSegment(round(first, 3), round(last, 3), text))
        return segments

    def _result(self, segments: list[SpeechSegment], language: str | None) -> SpeechResult:
        """A phrase brings its own leading space, unless its language is written without."""
        text = "".join(segment.text for segment in segments).strip()
        tidy, reached = [], 0.0
        for segment in segments:
            start = max(segment.start, reached)  # A second reading may begin a little before the first one ended.
            reached = max(segment.end, start)
            tidy.append(SpeechSegment(start, reached, segment.text.strip()))
        return SpeechResult(text, tidy, language if self._tokens.languages else "en")


PIPELINE = SpeechRecognizer
