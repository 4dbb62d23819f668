#!/usr/bin/env bash
# Makes the shipped model `de-en`. Run it from the repository's root, with .venv active.
set -euo pipefail

[[ -d data/tatoeba ]] || wordshape data tatoeba --out data/tatoeba
wordshape train translate --train data/tatoeba/train.tsv --valid data/tatoeba/valid.tsv \
  --out runs/de-en --config recipes/de-en.toml --steps 6500 --resume
python recipes/ship.py runs/de-en
