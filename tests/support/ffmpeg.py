"""The ffmpeg program, which writes messy media files and is the oracle for how they play."""

import shutil
import subprocess

import numpy as np
import pytest

from tools.harness.loopback import DATA

MEDIA = DATA / "cases/media"
SPEECH, OTHER = DATA / "audio/austen_0880.wav", DATA / "audio/austen_0920.wav"
_PICTURE = ("-f", "lavfi", "-i", "testsrc=s=64x48:r=5:d=7")
_GAP = ("-af", "asetpts='PTS+gte(T,1.5)*2/TB'")


def ffmpeg(*arguments):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg program")
    return subprocess.run(["ffmpeg", "-v", "quiet", "-y", *map(str, arguments)], capture_output=True, check=True).stdout


def _joined(path, *rates):
    parts = [path.with_stem(f"part{number}") for number in range(len(rates))]
    for part, rate in zip(parts, rates, strict=True):
        ffmpeg("-i", SPEECH, "-ar", rate, "-metadata", "title=part", part)
    path.write_bytes(b"".join(part.read_bytes() for part in parts))


def _fragments(flags=""):
    """As MediaRecorder and live streams write MP4."""
    return "-movflags", f"empty_moov+default_base_moof{flags}", "-frag_duration", 500_000


def _second_is_default(path):
    tracks = ("-map", "0", "-map", "1", "-disposition:a:0", "0", "-disposition:a:1", "default")
    ffmpeg("-i", OTHER, "-i", SPEECH, *tracks, path)


_WRITERS = {
    "late": lambda path: ffmpeg(*_PICTURE, "-itsoffset", 3, "-i", SPEECH, path),
    "gap": lambda path: ffmpeg("-i", SPEECH, *_GAP, path),
    "late-in-fragments": lambda path: ffmpeg(*_PICTURE, "-itsoffset", 3, "-i", SPEECH, *_fragments(), path),
    "late-for-dash": lambda path: ffmpeg(*_PICTURE, "-itsoffset", 3, "-i", SPEECH, *_fragments("+delay_moov"), path),
    "late-fragment": lambda path: ffmpeg(*_PICTURE, "-itsoffset", 3, "-i", SPEECH, *_fragments("+frag_discont"), path),
    "gap-in-fragments": lambda path: ffmpeg("-i", SPEECH, *_GAP, *_fragments(), path),
    "second": _second_is_default,
    "joined": lambda path: _joined(path, 44_100, 44_100),
    "rates": lambda path: _joined(path, 44_100, 22_050),
    "eight": lambda path: ffmpeg("-i", SPEECH, "-af", "pan=7.1|FC=c0", path),
    "copied": lambda path: (
        ffmpeg("-i", OTHER, whole := path.with_stem("whole")),
        ffmpeg("-i", whole, "-t", 2, "-c", "copy", path),
    ),
}
IN_BROWSERS = [
    *(
        "late.mp4",
        "late.webm",
        "gap.m4a",
        "gap.webm",
        "second.mp4",
        "second.webm",
        "joined.mp3",
        "rates.mp3",
        "rates.aac",
    ),
    *("late-in-fragments.mp4", "late-for-dash.mp4", "late-fragment.mp4", "gap-in-fragments.m4a"),
    *("joined.ogg", "delayed.mp4", "twotracks.mp4", "ratechange.mp3", "adts.aac", "latin1_tag.wav"),
]
SOUNDS = [*IN_BROWSERS, "late.mts", "eight.wav", "copied.flac"]


def sound_file(name, folder):
    """One of the reported files, or a relative of it."""
    if (MEDIA / name).exists():
        return MEDIA / name
    _WRITERS[name.partition(".")[0]](folder / name)
    return folder / name


def played(path):
    """The samples at 16 kHz, with silence before a late start and in gaps."""
    is_joined = path.stem in ("joined", "rates", "ratechange")  # A new filter would start at 0 again.
    filling = () if is_joined else ("-af", "aresample=async=1:first_pts=0")
    audio = ("-vn", *filling, "-ac", 1, "-ar", 16_000, "-f", "f32le", "-")
    also_video = ("-f", "null", "-")  # In MPEG-TS, only the tracks that are read count for the start.
    return np.frombuffer(ffmpeg("-i", path, *audio, *also_video), np.float32)


def loudness(samples):
    """The energy of each quarter of a second."""
    return (np.pad(samples, (0, -len(samples) % 4000)).reshape(-1, 4000) ** 2).mean(axis=1)


def check_plays_alike(found, path):
    """`found` is as `loudness` gives it. Decoders differ in the padding that they trim, and mixes in their volume."""
    expected = loudness(played(path))
    assert abs(len(found) - len(expected)) <= 1
    count = min(len(found), len(expected))
    assert np.corrcoef(np.sqrt(found[:count]), np.sqrt(expected[:count]))[0, 1] > 0.9


def shown(path, width, height):
    """Each frame as a player shows it."""
    scaling = ("-vf", f"scale={width}:{height}", "-fps_mode", "passthrough")
    pixels = ffmpeg("-i", path, *scaling, "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    return np.frombuffer(pixels, np.uint8).reshape(-1, height, width, 3)
