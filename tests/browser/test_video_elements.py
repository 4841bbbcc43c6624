"""A video element that stands still, is still loading, changes its source or has none that works."""

import numpy as np
import pytest

from tests.support.pages import COLOURS
from tests.support.videos import face_at, write_video

pytestmark = pytest.mark.core

RED, BLUE = (pytest.approx(colour, abs=0.1) for colour in ([1, 0, 0], [0, 0, 1]))
VIDEOS = f"""{COLOURS}
    const src = URL.createObjectURL(await (await fetch("/clip.webm")).blob());
    const videoWith = (properties) => Object.assign(document.createElement("video"), {{ muted: true, ...properties }});
    async function firstWatched(video) {{
      for await (const {{ picture }} of model.watch(video, {{ signal: AbortSignal.timeout(20_000) }})) {{
        return await colours(picture);
      }}
    }}
"""


@pytest.fixture(autouse=True)
def clip(site, tiny, tmp_path):
    """A second of red, then one of blue."""
    frames = [np.full((48, 64, 3), colour, np.uint8) for colour in [(255, 0, 0)] * 10 + [(0, 0, 255)] * 10]
    site.routes["/clip.webm"] = write_video(tmp_path / "clip.webm", frames)


def test_a_paused_video_gives_its_frame_once_even_if_the_browser_does_not_call_back(warm):
    found = warm.run(f"""{VIDEOS}
        const [video, found, stop] = [videoWith({{ src }}), [], new AbortController()];
        const request = video.requestVideoFrameCallback.bind(video);
        video.requestVideoFrameCallback = () => request(() => {{}});
        setTimeout(() => stop.abort(), 20_000);
        for await (const {{ picture }} of model.watch(video, {{ signal: stop.signal }})) {{
          found.push(await colours(picture));
          if (found.length === 1) video.currentTime = 1.5;
          else setTimeout(() => stop.abort(), 700);
        }}
        return found;
    """)
    assert found == [RED, BLUE]


def test_a_stream_may_begin_while_its_video_loads_or_seeks(warm):
    found = warm.run(f"""{VIDEOS}
        const found = [];
        for (const delay of [0, 1, 2, 4, 8]) {{
          const video = videoWith({{ src, preload: "auto" }});
          await new Promise((resolve) => setTimeout(resolve, delay));
          found.push(await firstWatched(video));
          video.currentTime = 1.5;
          await new Promise((resolve) => setTimeout(resolve, delay));
          found.push(await firstWatched(video));
        }}
        return found;
    """)
    assert found == [RED, BLUE] * 5


def test_watch_waits_for_a_first_frame_that_is_not_decoded_yet(warm):
    found = warm.run(f"""{VIDEOS}
        const video = videoWith({{ src, preload: "metadata" }});
        await new Promise((resolve) => (video.onloadeddata = resolve));
        return firstWatched(video);
    """)
    assert found == RED


def test_objects_in_another_source_get_new_track_ids(warm, site, tmp_path):
    site.routes["/face.webm"] = write_video(tmp_path / "face.webm", [face_at(160)] * 3)
    ids = warm.run("""
        const model = await tasklib.load("object-detection", "BlazeFace");
        const [video, ids] = [Object.assign(document.createElement("video"), { src: "/face.webm" }), []];
        for await (const { objects } of model.stream(video, { signal: AbortSignal.timeout(20_000) })) {
          if (ids.push(objects[0].trackId) === 2) break;
          video.src = "/face.webm?another";
        }
        return ids;
    """)
    assert len(set(ids)) == 2


@pytest.mark.parametrize("read", ["colours", "firstWatched"])
def test_sources_are_tried_in_turn_and_it_is_an_error_if_none_works(warm, read):
    found, messages = warm.run(f"""{VIDEOS}
        // WebKit collects a loose video.
        const videoOf = (innerHTML) => document.body.appendChild(videoWith({{ innerHTML }}));
        const [absent, unknown] = ['<source src="/absent">', '<source src="/clip.webm" type="video/unknown">'];
        const [found, messages] = [[await {read}(videoOf(`${{absent}}${{unknown}}<source src="${{src}}">`))], []];
        for (const sources of [absent, unknown]) {{
          const video = videoOf(sources);
          messages.push(await failure({read}(video)), await failure({read}(video)));
          video.firstChild.outerHTML = `<source src="${{src}}">`;
          video.load();
          found.push(await {read}(video));
          video.src = src;
          found.push(await {read}(video));
        }}
        for (const video of document.querySelectorAll("video")) video.remove();
        return [found, messages];
    """)
    assert found == [RED] * 5
    assert [(message[:10], message[-17:]) for message in messages] == [("InputError", "Check its source.")] * 4
