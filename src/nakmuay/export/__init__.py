"""The fighter in other tools: the page and its server, ONNX, MJCF, BVH, glTF and CSV."""
