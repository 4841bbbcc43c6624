"""Prints what `ultralytics` finds with its real TFLite exports, and with ONNX exports that it makes from random weights.

Usage: ultralytics_exports.py OUT DATA
"""

import json
import os
import sys
from pathlib import Path
from zipfile import ZipFile

out, data = map(Path, sys.argv[1:])
os.environ |= {
    "YOLO_CONFIG_DIR": str(out),
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_VERBOSE": "false",
}

import without_cuda  # noqa: E402, F401

# isort: split
import numpy as np  # noqa: E402
import torch  # noqa: E402
import ultralytics  # noqa: E402
from PIL import Image  # noqa: E402
from ultralytics.data.augment import LetterBox  # noqa: E402

ultralytics.settings.update(sync=False)  # That is its analytics.
CATS, PERSON = data / "images/cats_and_dogs.jpg", data / "landmarks/pose.jpg"
SIDE = 96


def findings(name, file, photo, task=None, **settings):
    model = ultralytics.YOLO(file, task)
    [result] = model.predict(
        photo, conf=0.6 if "int8" in name else 0.3, iou=0.45, rect=False, retina_masks=True, **settings
    )
    if result.probs is not None:
        return {result.names[index]: float(result.probs.data[index]) for index in result.probs.top5}
    if result.masks is not None:
        np.save(out / f"{name}.masks.npy", result.masks.data.numpy())
    if result.keypoints is not None:
        np.save(out / f"{name}.points.npy", result.keypoints.data.numpy())
    return [[result.names[int(row[5])], row[4], row[:4]] for row in result.boxes.data.tolist()]


def marked_end_to_end(file):
    """The package no longer reads its own first YOLO26 exports, whose metadata lacks that key."""
    metadata = json.loads(ZipFile(file).read("metadata.json")) | {"end2end": True}
    copy = out / file.name
    copy.write_bytes(file.read_bytes()[: ZipFile(file).infolist()[0].header_offset])
    with ZipFile(copy, "a") as archive:
        archive.writestr("metadata.json", json.dumps(metadata))
    return copy


def bare_pose(file, photo):
    """This one takes bytes, which the package does not feed. So only its steps before and after are used."""
    from ai_edge_litert.interpreter import Interpreter
    from ultralytics.utils import nms, ops

    pixels, network = np.array(Image.open(photo)), Interpreter(str(file))
    network.allocate_tensors()
    network.set_tensor(network.get_input_details()[0]["index"], LetterBox((256, 256))(image=pixels)[None])
    network.invoke()
    numbers = torch.from_numpy(network.get_tensor(network.get_output_details()[0]["index"]))
    numbers[:, :4] *= 256
    [rows] = nms.non_max_suppression(numbers, 0.3, 0.45, nc=1)
    points = rows[:, 6:].reshape(-1, 17, 3) * torch.tensor([256, 256, 1])
    np.save(out / f"{file.stem}.points.npy", ops.scale_coords((256, 256), points, pixels.shape).numpy())
    boxes = ops.scale_boxes((256, 256), rows[:, :4], pixels.shape)
    return [["person", score, box] for score, box in zip(rows[:, 4].tolist(), boxes.tolist(), strict=True)]


def exported(name, description, **settings):
    """Random weights say the same of every picture, until the model's batch norms have seen one."""
    torch.manual_seed(0)
    model = ultralytics.YOLO(description)
    for module in model.model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum, module.eps = 1, 0.1  # A large epsilon keeps it from making much of tiny differences.
    pixels = torch.from_numpy(np.array(Image.open(SMALL))).permute(2, 0, 1)[None] / 255
    with torch.no_grad():
        model.model.train()(torch.cat([pixels, pixels.flip(1, 2)])[..., :64, :])
        if model.task != "classify":
            make_sure_of_a_few(model.model.eval(), pixels)
    model.model.pt_path = str(out / f"{name}.pt")
    file = model.export(format="onnx", imgsz=SIDE, simplify=False, **settings)
    return findings(name, file, SMALL, imgsz=SIDE)


def make_sure_of_a_few(network, pixels):
    """Stretch the class logits, so that only the best few cells of the coarsest grid pass the threshold."""
    head = network.model[-1]
    framed = torch.nn.functional.pad(pixels, (0, 0, 16, 16), value=114 / 255)
    for prefix in ("", "one2one_"):
        branch = getattr(head, f"{prefix}cv3", None)
        if branch is None:
            continue
        for finer in branch[:-1]:
            finer[-1].bias.fill_(-30)
        # Each side then lies about a cell from its centre, where it would lie outside the picture.
        sides = getattr(head, f"{prefix}cv2")[-1][-1].bias.view(4, -1)
        sides[:] = -3 * (torch.arange(sides.shape[1]) - 0.7).abs() if sides.shape[1] > 1 else 0.7
        last, seen = branch[-1][-1], []
        last.bias.zero_()
        hook = last.register_forward_hook(lambda _, __, logits, seen=seen: seen.append(logits))
        head.training = True
        network(framed)
        head.training = False
        hook.remove()
        best = seen[0].amax(1).flatten().topk(4).values
        gain = 2 / (best[2] - best[3]).clamp(min=best[0] / 20)
        last.weight *= gain
        last.bias -= gain * (best[2] + best[3]) / 2 + 0.85


def scaled(name, photo, size):
    """An int8 model magnifies the least difference between resamplers, so each gets a photo of its own width."""
    Image.open(photo).resize(size).save(out / f"{name}.png")
    return out / f"{name}.png"


SMALL = scaled("small", CATS, (SIDE, 64))
real = data / "exports/ultralytics"
found = {
    "yolo26n_int8": findings(
        "yolo26n_int8", marked_end_to_end(real / "yolo26n_int8.tflite"), scaled("640", CATS, (640, 320))
    ),
    "yolov8n-pose_256_int8": bare_pose(real / "yolov8n-pose_256_int8.tflite", scaled("person", PERSON, (256, 170))),
    "yolov8n-cls_int8": findings("yolov8n-cls_int8", real / "yolov8n-cls_int8.tflite", data / "images/burger.jpg"),
    "yolov8n-seg_256_int8": findings(
        "yolov8n-seg_256_int8", real / "yolov8n-seg_256_int8.tflite", scaled("256", CATS, (256, 128))
    ),
    "v8": exported("v8", "yolov8n.yaml", dynamic=True),
    "v8-nms": exported("v8-nms", "yolov8n.yaml", nms=True, conf=0.3, iou=0.45),
    "v10": exported("v10", "yolov10n.yaml", nms=False),
    "11-seg": exported("11-seg", "yolo11n-seg.yaml"),
    "11-pose": exported("11-pose", "yolo11n-pose.yaml"),
    "11-cls": exported("11-cls", "yolo11n-cls.yaml"),
    "26-seg": exported("26-seg", "yolo26n-seg.yaml", nms=False),
}
# Its TFJS export writes this same file beside the model.
with_names = ultralytics.nn.autobackend.AutoBackend(out / "11-pose.onnx")
ultralytics.utils.YAML.save(out / "metadata.yaml", with_names.metadata)
print(json.dumps(found))
