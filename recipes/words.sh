#!/usr/bin/env bash
# Makes the shipped models `en-g2p`, `ar-en-names` and `places`, from the training parts alone.
# Run it from the repository's root, with .venv active.
set -euo pipefail

make_model() {
  local name=$1 task=$2 data=data/$3
  [[ -d $data ]] || wordshape data "$3" --out "$data"
  wordshape train "$task" --train "$data/train.tsv" --valid "$data/valid.tsv" --out "runs/$name" \
    --resume "${@:4}"
  python recipes/ship.py "runs/$name"
}

make_model en-g2p transduce cmudict --minutes 60
make_model ar-en-names transduce ar2en --minutes 10
make_model places match toponyms --minutes 5 --set matching.typos=0.3
