"""Counts the fingers that the webcam sees. fingers.html runs it."""

import asyncio
import math

from pyscript import document, window
from pyscript.ffi import to_js

import tasklib

FINGERS = ("index_finger", "middle_finger", "ring_finger", "pinky")


def raised_fingers(result: tasklib.LandmarkResult, hand: tasklib.LandmarkObject) -> int:
    def is_straight(tip: str, joint: str, base: str) -> bool:
        """Whether the tip lies further from the base than the joint does."""
        tip_at, joint_at, base_at = (result.point(hand, name) for name in (tip, joint, base))
        return math.dist(tip_at, base_at) > math.dist(joint_at, base_at)

    thumb = is_straight("thumb_tip", "thumb_ip", "pinky_mcp")
    return thumb + sum(is_straight(f"{finger}_tip", f"{finger}_pip", "wrist") for finger in FINGERS)


async def main() -> None:
    model = await tasklib.load("hand-landmarks", variant="lite", max_results=2)
    camera = await window.navigator.mediaDevices.getUserMedia(to_js({"video": True}))
    async for frame in model.watch(camera):
        await tasklib.draw(frame.result, frame.picture, canvas=document.querySelector("canvas"), labels=False)
        count = sum(raised_fingers(frame.result, hand) for hand in frame.result.objects)
        document.querySelector("p").textContent = f"Fingers: {count}"


counting = asyncio.ensure_future(main())  # noqa: RUF006 - the global holds the task.
