"""ResNet (He et al., 2015), with the stride on a block's 3x3 convolution, as in version 1.5."""

from itertools import count, takewhile

from tasklib.architectures.builder import Builder
from tasklib.architectures.config import Config
from tasklib.architectures.tensor import FREE, Tensor


def resnet(b: Builder, config: Config) -> None:
    check_settings(config)
    pooled = backbone(b).mean(1, 2)
    pooled = pooled.reshape(1, pooled.shape[3])
    if config.head == "picture classifier":
        b.output("logits", b.linear(pooled, "classifier.1", exact=True))
    else:
        b.output("pooler_output", pooled)


def check_settings(config: Config) -> None:
    config.choice("hidden_act", "relu")
    config.choice("downsample_in_first_stage", False)
    config.choice("downsample_in_bottleneck", False)


def backbone(b: Builder) -> Tensor:
    """It takes a picture of any size. Its weights say how many stages, blocks and layers it has."""

    def numbered(pattern: str, member: str) -> list[str]:
        return list(
            takewhile(lambda name: f"{name}{member}.convolution.weight" in b.weights, map(pattern.format, count()))
        )

    def convolve(x: Tensor, name: str, stride: int = 1) -> Tensor:
        return b.convolution(x, f"{name}.convolution", stride, batch_norm=f"{name}.normalization")

    channels = b.weights.shape("embedder.embedder.convolution.weight")[1]
    x = convolve(b.input("pixel_values", (1, FREE, FREE, channels)), "embedder.embedder", stride=2).activate("relu")
    x = b.max_pool(x, size=3, stride=2)
    for depth, stage in enumerate(numbered("encoder.stages.{}", ".layers.0.layer.0")):
        for place, block in enumerate(numbered(stage + ".layers.{}", ".layer.0")):
            stride, layers = 2 if depth and not place else 1, numbered(block + ".layer.{}", "")
            shortcut = (
                convolve(x, f"{block}.shortcut", stride) if f"{block}.shortcut.convolution.weight" in b.weights else x
            )
            for layer in layers[:-1]:
                x = convolve(x, layer, stride if layer == layers[-2] else 1).activate("relu")
            x = (convolve(x, layers[-1]) + shortcut).activate("relu")
    return x
