"""Writes published models as ONNX graphs that are small and quick."""
