import asyncio

import tasklib


async def main():
    async with await tasklib.load("caption", "model", mean=0, std=255) as model:
        inputs = [("a", "red.png")] * 2
        one, other = model.stream(inputs), model.stream(inputs)
        results = [await anext(one), await anext(other), await anext(one), *await model.predict_batch(inputs)]
        print([result.data[0] for result in results])


asyncio.run(main())
