"""A batch, as networks take it."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Batch = Mapping[str, Tensor]


def to_tensors(arrays: Mapping[str, NDArray[np.generic]], device: torch.device) -> Batch:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
