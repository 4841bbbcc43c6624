"""Has TensorFlow.js's converter export Keras 3 models with random weights, and prints what Keras gives for a photo.

Usage: keras_exports.py OUT PHOTO
"""

import json
import os
import sys
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from unittest.mock import MagicMock

os.environ["KERAS_BACKEND"] = "torch"

import h5py
import keras
import numpy as np
from keras import layers
from PIL import Image

# The converter's packages import TensorFlow as they load, but its code for .h5 files needs that only to open files.
for package in ("tensorflowjs", "tensorflowjs.converters"):
    sys.modules[package] = module_from_spec(find_spec(package))
sys.modules["tensorflow"] = MagicMock(**{"io.gfile.GFile": open})
from tensorflowjs.converters import keras_h5_conversion  # noqa: E402

del sys.modules["tensorflow"]

out = Path(sys.argv[1])
(photo := Image.open(sys.argv[2]).resize((32, 32))).save(out / "small.png")
keras.utils.set_random_seed(0)


def sequential():
    return keras.Sequential(
        [
            keras.Input((32, 32, 3)),
            layers.RandomFlip(),
            layers.Rescaling(1 / 64, offset=-2),
            layers.Conv2D(4, 3, activation="silu", kernel_regularizer="l2"),
            layers.DepthwiseConv2D(3),
            layers.BatchNormalization(),
            layers.LeakyReLU(0.05),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dropout(0.5),
            layers.Dense(3, activation="softmax"),
        ]
    )


def on_a_base():
    """As Keras's guide to transfer learning builds one."""
    inner = keras.Input((32, 32, 3))
    first = layers.Conv2D(4, 3, padding="same")(inner)
    base = keras.Model(
        inner, layers.Add()([first, layers.SeparableConv2D(4, 3, padding="same")(layers.ReLU(6)(first))])
    )
    pixels = keras.Input((32, 32, 3))
    features = base(layers.Rescaling(1 / 32)(pixels), training=False)
    return keras.Model(pixels, layers.Dense(3)(layers.GlobalAveragePooling2D()(features)))


def by_rows():
    steps = [layers.Rescaling(1 / 64), layers.Reshape((32, 96)), layers.Bidirectional(layers.LSTM(4))]
    return keras.Sequential([keras.Input((32, 32, 3)), *steps, layers.Dense(3, activation="softmax")])


def with_hard_sigmoid():
    return keras.Sequential([keras.Input((32, 32, 3)), layers.Flatten(), layers.Dense(3, activation="hard_sigmoid")])


found = {}
for make in (sequential, on_a_base, by_rows, with_hard_sigmoid):
    model, folder = make(), out / make.__name__
    folder.mkdir(exist_ok=True)
    model.save(saved := out / f"{make.__name__}.h5")
    topology, weights = keras_h5_conversion.h5_merged_saved_model_to_tfjs_format(h5py.File(saved))
    keras_h5_conversion.write_artifacts(topology, weights, str(folder))
    scores = model(np.array(photo, np.float32)[None], training=False)
    found[make.__name__] = (scores.softmax(-1) if make is on_a_base else scores)[0].tolist()
print(json.dumps(found))
