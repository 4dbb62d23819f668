"""Copy a trained model into the package, under its folder's name, in half precision.

python recipes/ship.py runs/de-en
"""

import sys
from pathlib import Path

import numpy as np

from wordshape.folder import SHIPPED, read_model, write_model

folder = Path(sys.argv[1])
description, arrays = read_model(folder)
halved = {
    name: a.astype(np.float16)
    for name, a in arrays.items()
    if a.ndim >= 2 and name.startswith("network.")
}
(SHIPPED / folder.name).mkdir(parents=True, exist_ok=True)
write_model(SHIPPED / folder.name, description, arrays | halved)
