"""Transcribing a piece of one window or less, and hearing again what Whisper skips or loops on."""

from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tasklib.core.recipe import SpeechTokens
from tasklib.processing.audio.alignment import token_times
from tasklib.processing.audio.cutting import Piece
from tasklib.processing.audio.decoder import Decoding, attention_outputs
from tasklib.processing.audio.loudness import loud_times, quietest
from tasklib.processing.audio.mel import RATE, log_mel
from tasklib.processing.audio.segments import segments_of
from tasklib.processing.audio.whisper import NO_SPEECH, read_window, without_loop
from tasklib.processing.network import HoldingNetwork
from tasklib.processing.text.tokenizers.staged import StagedTokenizer
from tasklib.results import SpeechSegment

_CAPTION_STARTS = ("[", "(", "*", "\u266a", "\ufffd")
"""The last is the first bytes of a musical note."""
_SHORTEST_SPLIT = 4 * RATE
_SHORTEST_GAP = 2 * RATE
_NO_SPEECH_IN_GAP = 0.3
"""Whisper has passed over a gap once, so words in it need better evidence."""
_MARGIN = RATE // 2
"""By how much a segment's times may be off."""
_SHORTEST_WORD = 10
"""In loud frames."""


class Transcript(NamedTuple):
    segments: list[SpeechSegment]
    language: str | None


class Transcriber:
    def __init__(
        self,
        encoder: HoldingNetwork,
        decoder: HoldingNetwork,
        tokens: SpeechTokens,
        tokenizer: StagedTokenizer,
        bands: int,
    ) -> None:
        self._networks = encoder, decoder
        self._tokens, self._decode, self._bands = tokens, tokenizer.decode, bands
        # With rougher times, a gap may hold words that have been written already.
        self._knows_gaps = bool(attention_outputs(decoder, tokens.alignment_heads))
        self._captions = [it for it in tokens.suppressed if self._decode([it]).strip().startswith(_CAPTION_STARTS)]

    async def transcribe(self, piece: Piece, language: str | None, no_speech: float = NO_SPEECH) -> Transcript:
        """Whisper skips a quiet voice after a loud one, so what lies between its segments is heard again by itself."""
        heard, language = await self._read(piece, language, no_speech)
        if not heard or not self._knows_gaps:
            return Transcript(heard, language)
        times = [time for segment in heard for time in (segment.start, segment.end)]
        edges = [0, *(round(time * RATE) - piece.start for time in times), len(piece.samples)]
        segments = []
        for place, (first, last) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
            if gap := _worth_hearing(piece, first, last):
                segments += (await self.transcribe(gap, language, _NO_SPEECH_IN_GAP)).segments
            segments += heard[place : place + 1]
        return Transcript(segments, language)

    async def _read(self, piece: Piece, language: str | None, no_speech: float) -> Transcript:
        samples = piece.samples
        with closing(Decoding(*self._networks, self._tokens.alignment_heads)) as decoding:
            await decoding.hear(log_mel(samples, self._bands))
            reading = await read_window(
                decoding, self._tokens, self._captions, len(samples) / RATE, language, no_speech
            )
            if not reading.ids:
                return Transcript([], language)
            if reading.is_finished or len(samples) < _SHORTEST_SPLIT:
                reading.ids = reading.ids if reading.is_finished else without_loop(reading.ids)
                start, end = piece.start / RATE, (piece.start + len(samples)) / RATE
                times = [start + time for time in await token_times(decoding, self._tokens, reading, samples)]
                return Transcript(_within(segments_of(reading.ids, times, self._decode), start, end), reading.language)
        # Its tokens do not tell a loop from words that are really repeated. Halves rarely loop, and have room for all.
        cut = quietest(samples, len(samples) // 3, len(samples) * 2 // 3, RATE)
        first = await self._read(Piece(piece.start, samples[:cut]), reading.language, no_speech)
        second = await self._read(Piece(piece.start + cut, samples[cut:]), reading.language, no_speech)
        return Transcript(first.segments + second.segments, reading.language)


def _worth_hearing(piece: Piece, first: int, last: int) -> Piece | None:
    """The model has found no word in this gap once. If nothing in it stands out, it is not asked again."""
    samples = piece.samples
    if last - first < _SHORTEST_GAP:
        return None
    start = quietest(samples, first, first + _MARGIN, RATE) if first else 0
    end = quietest(samples, last - _MARGIN, last, RATE) if last < len(samples) else last
    is_eventful = len(loud_times(samples[start:end], RATE)) >= _SHORTEST_WORD
    return Piece(piece.start + start, samples[start:end]) if is_eventful else None


def _within(segments: list[SpeechSegment], start: float, end: float) -> list[SpeechSegment]:
    """Keep segments inside their piece. Two that overlap meet in the middle."""
    middles = [start, *((one.end + other.start) / 2 for one, other in pairwise(segments)), end]
    limits = [min(max(time, start), end) for time in middles]
    return [
        replace(segment, start=round(max(segment.start, earliest), 3), end=round(min(segment.end, latest), 3))
        for segment, (earliest, latest) in zip(segments, pairwise(limits), strict=False)
    ]
