"""PyTorch layers: embeddings, readers and the Transformer."""
