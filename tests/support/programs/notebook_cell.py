# ruff: noqa: F704 (a cell may await)
import tasklib

model = await tasklib.ObjectDetection.BlazeFace.TFLite.load()
result = await model.predict("dist/samples/astronaut.png")
print(result)
