"""Checkpoints to ONNX, checked against their source in real play."""
