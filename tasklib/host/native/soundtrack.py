"""Carrying a video's audio over into the file that is written from its frames."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack
from fractions import Fraction
from typing import Any

import numpy as np

from tasklib.core.errors import InputError
from tasklib.host.native import animation, media

_COPIED_CODECS, _COPIED_FORMATS = ("aac", "mp3", "ac3", "eac3", "alac"), ("mov", "matroska")
"""Every container that is written takes these codecs, and the clocks of these formats never jump."""
_RATE = 48_000
_TOLERANCE = 0.04
"""In seconds. Timestamps jitter by less, and lips are seen to be off only by more."""


class Soundtrack:
    """The default audio track, if there is one. It is copied where it can be, and otherwise becomes AAC.

    Its times count from the file's start, as those of the frames do. No tag is kept, since one may say where it was.
    """

    def __init__(self, source: object, target: Any) -> None:
        self._target = target
        self._closing = ExitStack()
        self._packets: Iterator[Any] = iter(())
        self._reached = 0.0
        file, name = media.as_file(source)
        with media.opened_file(file, name) as opened:
            if animation.is_animation(opened):  # It has no audio, and FFmpeg may not know its format.
                return
        container = self._closing.enter_context(media.opened_container(file, name, "video"))
        track = container.streams.best("audio")
        if track is None:
            return
        if track.codec_context is None:
            self._closing.close()
            raise InputError(f"The audio of {name} is of a kind that FFmpeg cannot decode.")
        if track.codec_context.codec.canonical_name in _COPIED_CODECS and container.format.name.startswith(
            _COPIED_FORMATS
        ):
            packets = _copied(container, track, target.add_stream_from_template(track), name)
        else:
            stream = target.add_stream("aac", rate=_RATE, layout="mono" if track.channels == 1 else "stereo")
            packets = _encoded(media.decoded(*media.as_file(source), "audio"), stream)
        self._packets = packets
        self._closing.callback(packets.close)

    def write_until(self, time: float) -> None:
        """Keep pace with the frames, so that a player finds both in the same part of the file."""
        while self._reached <= time and (packet := next(self._packets, None)) is not None:
            self._reached = float(packet.pts * packet.time_base)
            self._target.mux(packet)

    def close(self) -> None:
        self._closing.close()


def _copied(container: Any, track: Any, stream: Any, name: str) -> Generator[Any, None, None]:
    av = media.pyav()
    start, last = round(Fraction(container.start_time or 0, av.time_base) / track.time_base), None
    try:
        for packet in container.demux(track):
            if packet.size and packet.pts is not None:
                last = packet.pts - start if last is None else max(packet.pts - start, last + 1)
                packet.pts, packet.dts, packet.stream = last, last, stream
                yield packet
    except av.FFmpegError as error:
        raise InputError(f"The audio of {name} is damaged. Get the file again.") from error


def _encoded(frames: Iterator[media.Decoded], stream: Any) -> Generator[Any, None, None]:
    written = 0
    for samples in _played(frames, stream.layout):
        frame = media.pyav().AudioFrame.from_ndarray(samples, "fltp", stream.layout)
        frame.rate, frame.pts, frame.time_base = _RATE, written, Fraction(1, _RATE)
        written += frame.samples
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _played(frames: Iterator[media.Decoded], layout: Any) -> Iterator[Any]:
    """Yield samples with silence in the track's gaps, and without what would run ahead of its clock."""
    converter, form, reached = None, None, 0.0
    for frame, time, _ in frames:
        gap = 0 if time is None else time - reached
        if gap < -_TOLERANCE:
            continue
        if gap > _TOLERANCE:
            for count in np.diff([*range(0, round(gap * _RATE), _RATE), round(gap * _RATE)]):
                yield np.zeros((layout.nb_channels, count), np.float32)
            reached += gap
        if converter is None or form != (frame.format.name, frame.layout.name, frame.sample_rate):
            converter = media.pyav().AudioResampler("fltp", layout, _RATE)
            form = frame.format.name, frame.layout.name, frame.sample_rate
        reached, frame.pts = reached + frame.samples / frame.sample_rate, None
        yield from (converted.to_ndarray() for converted in converter.resample(frame))
