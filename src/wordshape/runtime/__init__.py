"""Run exported models in ONNX Runtime. Nothing here needs PyTorch."""
