"""Lets torchvision be imported beside a PyTorch that has no CUDA. Import it before anything that may import that.

pip's torchvision has its one compiled operator in a library that needs CUDA's. Only a graph's suppression uses it here.
"""

import torch


def _suppress(boxes, scores, iou_threshold):
    from ultralytics.utils.nms import TorchNMS

    return TorchNMS.nms(boxes, scores, iou_threshold)


if not torch.version.cuda:
    for name in ("nms", "qnms"):
        torch.library.define(f"torchvision::{name}", "(Tensor dets, Tensor scores, float iou_threshold) -> Tensor")
    torch.library.impl("torchvision::nms", "cpu", _suppress)

    import torchvision

    torchvision.ops.boxes._assert_has_ops = lambda: None
