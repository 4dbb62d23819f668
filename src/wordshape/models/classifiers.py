"""Networks that map a batch of texts to logits."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.constants import NGRAM_GAIN
from wordshape.models.batch import Batch
from wordshape.nn.convolution import Highway, strongest, windows
from wordshape.nn.dropout import Dropout
from wordshape.nn.embeddings import SymbolEmbedding
from wordshape.settings import ModelSettings
from wordshape.text.symbols import PADDING


class NgramModel(nn.Module):
    def __init__(self, buckets: int, labels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(buckets, labels))
        self.bias = nn.Parameter(torch.zeros(labels))
        self.dropout = Dropout()

    def forward(self, batch: Batch) -> Tensor:
        weights = self.dropout(batch["weights"])
        bags = F.embedding_bag(
            batch["buckets"], self.weight, batch["starts"], mode="sum", per_sample_weights=weights
        )
        return NGRAM_GAIN * (bags + self.bias)


class Convolution(nn.Linear):
    """Centred, with ReLU, and zero wherever the text has ended."""

    def __init__(self, inputs: int, filters: int, width: int) -> None:
        super().__init__(inputs * width, filters)
        self.width = width

    def convolve(self, x: Tensor, is_real: Tensor) -> Tensor:
        padded = F.pad(x, (0, 0, self.width // 2, (self.width - 1) // 2))
        return self(windows(padded, self.width)).mul_(is_real).relu_()


class CharacterCNN(nn.Module):
    """One convolution, and each filter's strongest response."""

    def __init__(self, settings: ModelSettings, size: int, labels: int) -> None:
        super().__init__()
        width, filters = settings.character_width, settings.filters
        self.embedding = SymbolEmbedding(settings.embedding, size, width)
        self.convolution = Convolution(width, filters, settings.filter_width)
        self.dropout, self.output = Dropout(), nn.Linear(filters, labels)

    def forward(self, batch: Batch) -> Tensor:
        is_real = (batch["source"] != PADDING)[..., None]
        x = self.embedding(batch["symbols"], batch["source"])[0] * is_real
        return self.output(self.dropout(strongest(self.convolution.convolve(x, is_real))))


class CnnLstm(nn.Module):
    """After Tweet2Vec (Vosoughi et al. 2016), with two highway layers before the LSTM."""

    def __init__(self, settings: ModelSettings, size: int, labels: int, is_short: bool) -> None:
        super().__init__()
        width, filters = settings.character_width, settings.filters
        self.embedding = SymbolEmbedding(settings.embedding, size, width)
        self.convolutions = [
            Convolution(filters if depth else width, filters, span)
            for depth, span in enumerate((3, 3) if is_short else (7, 7, 3, 3))
        ]
        self.layers = nn.ModuleList(self.convolutions)
        self.highways = nn.Sequential(Highway(filters), Highway(filters))
        self.lstm = nn.LSTM(filters, settings.width, batch_first=True)
        self.dropout, self.output = Dropout(), nn.Linear(settings.width, labels)

    def forward(self, batch: Batch) -> Tensor:
        is_real = (batch["source"] != PADDING)[..., None]
        x = self.embedding(batch["symbols"], batch["source"])[0] * is_real
        for layer in self.convolutions:
            x = layer.convolve(x, is_real)
            if layer.width > 3:
                x, is_real = strongest(x, 3), is_real[:, ::3]
        states, _ = self.lstm(self.dropout(self.highways(x)))
        last = states[torch.arange(len(states)), is_real.sum(dim=(1, 2)) - 1]
        return self.output(self.dropout(last))


class ImageCNN(nn.Module):
    """Reads `pictures`, (texts, height, width), each of which is blank below its own `heights`."""

    def __init__(self, settings: ModelSettings, labels: int) -> None:
        super().__init__()
        filters = settings.filters
        self.layers = nn.Sequential(
            nn.Conv2d(1, filters // 4, (8, 6), stride=(4, 2), padding=2),
            nn.ReLU(),
            nn.Conv2d(filters // 4, filters // 2, (4, 4), stride=(4, 2), padding=(0, 1)),
            nn.ReLU(),
            nn.Conv2d(filters // 2, filters, (1, 7), padding=(0, 3)),
            nn.ReLU(),
        )
        self.dropout, self.output = Dropout(), nn.Linear(filters, labels)

    def forward(self, batch: Batch) -> Tensor:
        pictures = batch["pictures"]
        # One row of features for each line of text.
        features = self.layers(pictures[:, None].contiguous(memory_format=torch.channels_last))
        tops = torch.arange(0, pictures.shape[1], 16, device=pictures.device)
        features = features * (tops < batch["heights"][:, None])[:, None, :, None]
        return self.output(self.dropout(strongest(features.flatten(2).mT)))
