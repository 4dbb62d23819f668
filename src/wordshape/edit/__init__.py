"""Classical edit distance and retrieval, compiled for the CPU. Nothing here needs PyTorch."""
