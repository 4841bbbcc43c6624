from tasklib.inputs.pictures import opened_picture
from tasklib.processing.vision.feed import PICTURE_OPTIONS, PictureFeed
from tasklib.results import BoundingBox, CaptionResult, DetectedObject
from tasklib.tasks.pipeline import Pipeline


class Captioner(Pipeline[CaptionResult]):
    INPUTS = {"caption": "text", "image": "picture"}
    PARTS = ("colours", "doubler")
    LOAD_OPTIONS = PICTURE_OPTIONS
    DEFAULTS = {"threshold": 0.5}

    def __init__(self, parts):
        super().__init__(parts)
        self._feed = PictureFeed(self.main, self.recipe)

    def sampling(self, picture):
        return self._feed.sampling(picture)

    async def predict(self, caption, image, *, threshold, frame=0):
        async with opened_picture(image) as picture:
            inputs, _ = self._feed.read(picture)
        [doubled] = await self.parts["doubler"].run(await self.main.run(inputs))
        spot = DetectedObject(caption, threshold, BoundingBox(0, 0, 4, 4))
        return CaptionResult([spot], doubled[0], [frame], len(caption))

    def start_stream(self):
        frames = iter(range(1, 1000))
        return lambda _, *inputs, **options: self.predict(*inputs, **options, frame=next(frames))


PIPELINE = Captioner
