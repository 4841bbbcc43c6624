"""Has optimum-onnx export tiny picture models with random weights, and prints what `transformers` finds with them.

Usage: optimum_exports.py OUT PHOTO
"""

import json
import sys
from pathlib import Path

import without_cuda  # noqa: F401

# isort: split
import numpy as np
import torch
import transformers as hf
from optimum.exporters.onnx import onnx_export_from_model
from PIL import Image

out, photo = Path(sys.argv[1]), Image.open(sys.argv[2]).convert("RGB")
LABELS = {"id2label": {0: "first", 1: "second", 2: "third"}}
LAYERS = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
RESNET = {"embedding_size": 8, "hidden_sizes": [8, 8, 8, 8], "depths": [1, 1, 1, 1], "layer_type": "basic"}
DETR = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
SMALL = {"shortest_edge": 96, "longest_edge": 160}


def made(kind, config):
    """Random weights say the same of every picture, until the model's batch norms have seen one."""
    torch.manual_seed(0)
    config.architectures = [kind.__name__]  # As a saved checkpoint has it.
    model = kind(config)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
    return model


def exported(name, model, processor, task):
    inputs = processor(photo, return_tensors="pt")
    with torch.no_grad():
        model.train()(torch.cat([inputs["pixel_values"], inputs["pixel_values"].flip(1, 2)]))
        outputs = model.eval()(inputs["pixel_values"])  # The exports take no mask.
    onnx_export_from_model(model, out / name, task=task, do_validation=False)
    processor.save_pretrained(out / name)
    return outputs


def classifier(name, kind, config, processor):
    model = made(kind, config)
    return exported(name, model, processor, "image-classification").logits[0].softmax(-1).tolist()


def detector(name, kind, config, processor, frame=None):
    """`frame` is the width and height, in the photo's pixels, of what a padded input covers."""
    outputs = exported(name, made(kind, config), processor, "object-detection")
    [found] = processor.post_process_object_detection(outputs, 0, [(frame or photo.size)[::-1]])
    return {key: value.tolist() for key, value in found.items()}


def segmenter(name, kind, config, processor):
    outputs = exported(name, made(kind, config), processor, "semantic-segmentation")
    return processor.post_process_semantic_segmentation(outputs)[0].tolist()


def enlarger():
    config = hf.Swin2SRConfig(embed_dim=8, depths=[1], num_heads=[2], upscale=2)
    model, processor = made(hf.Swin2SRForImageSuperResolution, config).eval(), hf.Swin2SRImageProcessor()
    onnx_export_from_model(model, out / "swin2sr", task="image-to-image", do_validation=False)
    processor.save_pretrained(out / "swin2sr")
    (small := photo.resize((45, 32))).save(out / "small.png")
    with torch.no_grad():
        larger = model(**processor(small, return_tensors="pt")).reconstruction[0, :, :64, :90]
    return np.rint(larger.clamp(0, 1).permute(1, 2, 0).numpy() * 255).tolist()


def detr_config(kind, **settings):
    backbone = hf.ResNetConfig(out_features=["stage4"], **RESNET)
    own = {"use_timm_backbone": False, "use_pretrained_backbone": False, "backbone": None, "backbone_config": backbone}
    return kind(num_queries=4, init_std=0.3, **own, **DETR, **LABELS, **settings)


hf.logging.set_verbosity_error()
found = {
    "resnet": classifier(
        "resnet",
        hf.ResNetForImageClassification,
        hf.ResNetConfig(**RESNET, **LABELS),
        hf.ConvNextImageProcessor(size={"shortest_edge": 64}, crop_pct=0.875, resample=3),
    ),
    "vit": classifier(
        "vit",
        hf.ViTForImageClassification,
        hf.ViTConfig(image_size=64, initializer_range=0.2, **LAYERS, **LABELS),
        hf.ViTImageProcessor(size={"height": 64, "width": 64}),
    ),
    "beit": classifier(  # Its config.json has a `vocab_size`, as a text model's does.
        "beit",
        hf.BeitForImageClassification,
        hf.BeitConfig(image_size=64, initializer_range=0.2, **LAYERS, **LABELS),
        hf.BeitImageProcessor(size=72, crop_size=64),
    ),
    "mobilevit": classifier(
        "mobilevit",
        hf.MobileViTForImageClassification,
        hf.MobileViTConfig(
            image_size=64, hidden_sizes=[8] * 3, neck_hidden_sizes=[8] * 7, initializer_range=0.3, **LABELS
        ),
        hf.MobileViTImageProcessor(size={"shortest_edge": 72}, crop_size=64),
    ),
    "detr": detector("detr", hf.DetrForObjectDetection, detr_config(hf.DetrConfig), hf.DetrImageProcessor(size=SMALL)),
    "padded-detr": detector(
        "padded-detr",
        hf.DetrForObjectDetection,
        detr_config(hf.DetrConfig),
        hf.DetrImageProcessor(size={"max_height": 128, "max_width": 128}, pad_size={"height": 128, "width": 128}),
        frame=(max(photo.size),) * 2,
    ),
    "rt-detr": detector(
        "rt-detr",
        hf.RTDetrForObjectDetection,
        hf.RTDetrConfig(
            backbone_config=hf.RTDetrResNetConfig(out_indices=[2, 3, 4], **RESNET),
            encoder_in_channels=[8] * 3,
            decoder_in_channels=[32] * 3,
            encoder_hidden_dim=32,
            num_queries=4,
            num_denoising=0,
            **DETR,
            **LABELS,
        ),
        hf.RTDetrImageProcessor(size={"height": 64, "width": 64}),
    ),
    "yolos": detector(
        "yolos",
        hf.YolosForObjectDetection,
        hf.YolosConfig(image_size=[64, 96], num_detection_tokens=4, initializer_range=0.2, **LAYERS, **LABELS),
        hf.YolosImageProcessor(size={"shortest_edge": 100, "longest_edge": 180}),
    ),
    "segformer": segmenter(
        "segformer",
        hf.SegformerForSemanticSegmentation,
        hf.SegformerConfig(
            depths=[1] * 4, hidden_sizes=[8] * 4, num_attention_heads=[1] * 4, decoder_hidden_size=8, **LABELS
        ),
        hf.SegformerImageProcessor(size={"height": 128, "width": 128}),
    ),
    "swin2sr": enlarger(),
}

PROCESSORS = {
    "beit": hf.BeitImageProcessor(size=72, crop_size=64),
    "bit": hf.BitImageProcessor(size=72, crop_size=64),
    "convnext": hf.ConvNextImageProcessor(size={"shortest_edge": 384}),
    "deit": hf.DeiTImageProcessor(size=80, crop_size=64),
    "detr": hf.DetrImageProcessor(size={"max_height": 60, "max_width": 200}),
    "detr-padded": hf.DetrImageProcessor(
        size={"max_height": 90, "max_width": 90}, pad_size={"height": 96, "width": 96}
    ),
    "efficientnet": hf.EfficientNetImageProcessor(size=64),
    "efficientnet-offset": hf.EfficientNetImageProcessor(
        size=64, rescale_offset=True, rescale_factor=1 / 127.5, include_top=False, resample=1
    ),
    "levit": hf.LevitImageProcessor(size=70, crop_size=70),
    "mobilenet": hf.MobileNetV2ImageProcessor(size=80, crop_size=64),
    "mobilevit": hf.MobileViTImageProcessor(size=72, crop_size=64),
    "poolformer": hf.PoolFormerImageProcessor(size=72, crop_size=72),
    "rt-detr": hf.RTDetrImageProcessor(size={"height": 64, "width": 96}),
    "segformer": hf.SegformerImageProcessor(size=64),
    "siglip": hf.SiglipImageProcessor(size={"height": 64, "width": 64}),
    "yolos": hf.YolosImageProcessor(size={"shortest_edge": 100, "longest_edge": 180}),
}
for name, processor in PROCESSORS.items():
    processor.save_pretrained(out / "processors" / name)
    np.save(out / "processors" / name / "expected.npy", processor(photo)["pixel_values"][0])
print(json.dumps(found))
