"""From sound to words. Only the Voice helper imports these modules, which load ONNX Runtime."""
