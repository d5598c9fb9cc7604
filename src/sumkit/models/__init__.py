"""Everything that needs torch, ONNX Runtime or CTranslate2."""
