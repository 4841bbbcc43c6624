"""Frames with a face in them, and video files as a phone writes them."""

import av
import numpy as np
from PIL import Image

from tests.support.pictures import ASTRONAUT


def face_at(*places):
    canvas, face = Image.new("RGB", (480, 200), "grey"), Image.open(ASTRONAUT).crop((150, 50, 310, 210))
    for place in places:
        canvas.paste(face, (place, 20))
    return np.asarray(canvas)


def write_video(path, frames, rotation=0, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libvpx" if path.suffix == ".webm" else "h264", rate=10)
        stream.height, stream.width = np.rot90(frames[0], -rotation // 90).shape[:2]
        if rotation:
            stream.set_display_rotation(rotation)
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.rot90(pixels, -rotation // 90).copy())))
        container.mux(stream.encode(None))
    return path
