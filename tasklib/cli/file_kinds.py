"""Which files are pictures, videos and sounds. A name is enough to try a file, and its content tells if it moves."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from tasklib.core.errors import InputError
from tasklib.core.locations import file_name, is_url
from tasklib.host.native.animation import is_animation
from tasklib.inputs.files import read_input


def _suffixes(names: str) -> set[str]:
    return {f".{name}" for name in names.split()}


_VIDEOS = _suffixes("3g2 3gp asf avi dv flv h264 m2t m2ts m2v m4v mkv mod mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv")
_SOUNDS = _suffixes("3ga aac ac3 aif aifc aiff amr ape au caf flac m4a m4b mka mp2 mp3 oga ogg opus wav weba wma wv")
_PHOTOS = _suffixes("arw avif cr2 cr3 dng heic heif jxl nef orf raf rw2 svg")
"""Pillow may not read them. They are tried, so that the user hears of it."""
_PICTURES = {suffix for suffix, name in Image.registered_extensions().items() if name in Image.OPEN} - _VIDEOS

SUFFIXES = {"picture": _PICTURES | _PHOTOS | _VIDEOS, "sound": _SOUNDS | _VIDEOS}


async def is_video(source: str | Path) -> bool:
    """An animated picture is one. A file that cannot be read is not, and fails when it is run."""
    suffix = Path(file_name(str(source))).suffix.lower()
    if suffix in _VIDEOS:
        return True
    try:
        if is_url(str(source)):
            return suffix in (".gif", ".webp", ".apng") and is_animation(BytesIO(bytes(await read_input(source))))
        return _is_animated_file(Path(source))
    except (InputError, OSError, ValueError):
        return False


def _is_animated_file(path: Path) -> bool:
    if not path.expanduser().is_file():  # A pipe can be read only once.
        return False
    with path.expanduser().open("rb") as file:
        return is_animation(file)
