"""Move a network's weights to and from arrays, and into a grown network."""

import torch
from torch import nn

from wordshape.arrays import Arrays, prefixed, section


def weights_of(network: nn.Module) -> Arrays:
    return prefixed("network", {name: w.cpu().numpy() for name, w in network.state_dict().items()})


def load_weights(network: nn.Module, arrays: Arrays) -> None:
    stored = section("network", arrays)
    network.load_state_dict({name: torch.tensor(weight) for name, weight in stored.items()})


def inherit(network: nn.Module, parent: nn.Module) -> None:
    """Only symbol tables may have grown, and only at their ends."""
    weights = network.state_dict()
    for name, old in parent.state_dict().items():
        weights[name][tuple(map(slice, old.shape))].copy_(old)
