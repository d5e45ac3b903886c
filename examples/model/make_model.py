"""Writes edges.onnx, which finds an image's edges and says which way most of them run."""

import importlib
from pathlib import Path

onnx = importlib.import_module("onnx")

MODEL = """
<ir_version: 10, opset_import: ["": 20]>
edges (float[batch, 1, height, width] image)
   => (float[batch, 2, ?, ?] edges, float[batch, 2] shares)
<float[2, 1, 3, 3] sobel = {1, 2, 1, 0, 0, 0, -1, -2, -1, 1, 0, -1, 2, 0, -2, 1, 0, -1}>
{
    slopes = Conv <strides = [2, 2]> (image, sobel)
    edges = Abs(slopes)
    means = GlobalAveragePool(edges)
    scores = Flatten(means)
    shares = Softmax(scores)
}
"""

onnx.save(onnx.parser.parse_model(MODEL), Path(__file__).with_name("edges.onnx"))
