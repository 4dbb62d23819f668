import json
import os
import signal
import socket
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_training import after_step
from toy import TINY, as_tsv, toy_pairs

import wordshape
from wordshape.folder import CHECKPOINT, WEIGHTS, read_arrays
from wordshape.tasks.data import TrainingData
from wordshape.tasks.translate.translator import Translator
from wordshape.text import corpus
from wordshape.text.pairs import Layout, Pair
from wordshape.text.symbols import UNKNOWN
from wordshape.training import batches

PAIRS = toy_pairs(300)
SETTINGS = TINY | {"training.dropout": 0.2, "training.dropout_epochs": 0}


@given(st.lists(st.builds(Pair, st.text(), st.text()), max_size=20))
def test_a_corpus_on_disk_equals_its_list(pairs):
    kept = corpus.Corpus(pairs)
    assert list(kept) == kept[:] == [kept[at - len(pairs)] for at in range(len(pairs))] == pairs


@pytest.mark.parametrize("count", [1, 2, 5, 64, 1000])
def test_shuffling_is_a_permutation_that_changes_with_the_seed(count):
    one, other = (batches.shuffled(np.arange(count), count, [seed]) for seed in (0, 1))
    assert sorted(one) == sorted(other) == list(range(count))
    if count == 1000:
        assert np.abs(np.corrcoef([one, other, range(count)]) - np.eye(3)).max() < 0.1


def test_workers_change_no_batch_even_if_they_die(monkeypatch):
    monkeypatch.setattr(batches, "POOL", 30)
    parent = os.getpid()

    def prepare(indices, seed):
        if seed == "0/3" and os.getpid() != parent:
            os._exit(1)
        return [SimpleNamespace(index=i, seed=seed, lengths=(1 + i % 9, 5)) for i in indices]

    pools = batches.Pools(100, prepare, list, 40, 0)
    plain = list(islice(pools.batches(()), 50))
    assert list(islice(pools.batches((), workers=2), 50)) == plain
    assert list(islice(pools.batches(plain[9].next, workers=1), 40)) == plain[10:]


def test_a_corpus_past_memory_trains_resumes_and_loses_no_character(tmp_path, monkeypatch, write):
    monkeypatch.setattr(corpus, "IN_MEMORY", 50)
    monkeypatch.setattr(batches, "POOL", 64)
    rare = [(f"hund {chr(0x430 + at)}.", f"dog {chr(0x3B1 + at)}.") for at in range(20)]
    data = write("a.tsv", as_tsv(PAIRS + rare))
    train, valid = TrainingData.read(Translator, Layout(), data, None, None).split(100, 0)
    assert isinstance(train, corpus.Corpus)
    assert sorted(train) == sorted(pair for pair in PAIRS + rare if pair not in valid)
    settings = SETTINGS | {"training.workers": 1}
    model = wordshape.train("translate", data, out=tmp_path / "whole", steps=20, settings=settings)
    assert not any(UNKNOWN in model.codec.target.encode(target) for _, target in train)

    after_step(monkeypatch, 9, lambda _: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(wordshape.TrainingInterrupted):
        wordshape.train("translate", data, out=tmp_path / "parts", steps=20, settings=settings)
    wordshape.train("translate", data, out=tmp_path / "parts", resume=True)
    np.testing.assert_equal(
        *(read_arrays(tmp_path / run / WEIGHTS)[0] for run in ("whole", "parts"))
    )


@pytest.fixture
def torchrun(write, tmp_path):
    config = write("tiny.toml", "\n".join(f"{k} = {json.dumps(v)}" for k, v in SETTINGS.items()))
    data = write("a.tsv", as_tsv(PAIRS))

    def start(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
        command += ["--master-addr=127.0.0.1", f"--master-port={port}", "-m", "--", "wordshape"]
        command += ["train", "translate", "--train", data, "--config", config]
        loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
        environment = os.environ | loopback | {"CUDA_VISIBLE_DEVICES": ""}
        return subprocess.Popen([*command, "--out", tmp_path / "two", *arguments], env=environment)

    return start


def test_two_processes_equal_one_with_the_same_global_batch(torchrun, tmp_path):
    assert torchrun("--steps", "8", "--set", "training.accumulate=2").wait(300) == 0
    settings = SETTINGS | {"training.accumulate": 4}
    wordshape.train("translate", PAIRS, out=tmp_path / "one", steps=8, settings=settings)
    (one, note), (two, other) = (read_arrays(tmp_path / run / CHECKPOINT) for run in ("one", "two"))
    assert note["state"]["examples"] == other["state"]["examples"]
    weights = [name for name in one if name.startswith("module.") and one[name].dtype.kind == "f"]
    assert np.concatenate([np.abs(one[name] - two[name]).ravel() for name in weights]).max() < 1e-4


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the workers through /proc")
def test_a_killed_worker_leaves_a_checkpoint_that_resumes(torchrun, tmp_path):
    launcher = torchrun("--steps", "5000", "--set", "training.checkpoint_seconds=0")
    path = tmp_path / "two" / CHECKPOINT
    while launcher.poll() is None and not (
        path.exists() and read_arrays(path)[1]["state"]["step"] > 2
    ):
        time.sleep(0.05)
    stats = (stat.read_text().rpartition(")") for stat in Path("/proc").glob("[0-9]*/stat"))
    workers = [int(a.split()[0]) for a, _, b in stats if b.split()[1] == str(launcher.pid)]
    os.kill(max(workers), signal.SIGKILL)
    assert launcher.wait(300) != 0
    step = read_arrays(path)[1]["state"]["step"]
    assert torchrun("--steps", str(step + 3), "--resume").wait(300) == 0
    assert wordshape.load(tmp_path / "two").provenance["validation"]["step"] == step + 3
