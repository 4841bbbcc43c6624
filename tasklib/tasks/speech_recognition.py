"""Speech recognition: what is said, and when?"""

import math
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import replace

from tasklib.core.errors import InputError, ModelError, listed
from tasklib.core.recipe import Recipe, SoundRecipe
from tasklib.host.interface import OnProgress
from tasklib.inputs.sounds import Recording, open_sound
from tasklib.processing.audio.cutting import Passages, Piece, Utterances, pieces
from tasklib.processing.audio.decoder import check_networks
from tasklib.processing.audio.mel import RATE, WINDOW
from tasklib.processing.audio.transcriber import Transcriber
from tasklib.processing.text.reader import tokenizer_of
from tasklib.processing.text.tokenizers.staged import StagedTokenizer
from tasklib.results import SpeechResult, SpeechSegment
from tasklib.tasks.pipeline import Hearing, Part, Pipeline

_USUAL_BANDS = 80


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
            needs = "it needs Whisper's config.json, generation_config.json and tokenizer.json in its folder."
            raise ModelError(needs, is_undescribed=True)
        self._tokens = self.recipe.sound.speech
        _, bands, _ = self.main.signature.inputs[0].shape or ()
        bands = bands if bands > 0 else self.recipe.sound.band_count or _USUAL_BANDS
        self._transcriber = Transcriber(self.main, parts["decoder"], self._tokens, tokenizer, bands)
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
                said, language = await self._transcriber.transcribe(passage, language)
                segments += said
                recording.report(passage.start + len(passage.samples))
        recording.report(math.inf)
        return self._result(segments, language)

    def start_hearing(self) -> Hearing[SpeechResult]:
        return Hearing(Utterances(WINDOW, RATE), self._predict_utterance)

    async def _predict_utterance(self, utterance: Piece, *, language: str | None) -> SpeechResult | None:
        self._check_language(language)
        segments, language = await self._transcriber.transcribe(utterance, language)
        return self._result(segments, language) if segments else None

    def _check_language(self, language: str | None) -> None:
        known = sorted(self._tokens.languages)
        if language and not known and language != "en":
            raise InputError("This model knows only English. For others, run: tasklib convert openai/whisper-tiny OUT")
        if language and known and language not in known:
            raise InputError(
                f"`language` must be a code that the model knows, not {language!r}: {listed(known, 'or')}."
            )

    def _result(self, segments: list[SpeechSegment], language: str | None) -> SpeechResult:
        text = "".join(segment.text for segment in segments).strip()
        tidy = [replace(segment, text=segment.text.strip()) for segment in segments]
        return SpeechResult(text, tidy, language if self._tokens.languages else "en")


PIPELINE = SpeechRecognizer
