import json
import os
import signal
import subprocess
import time
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from toy import TINY, accuracy, as_tsv, toy_pairs, unseen_pairs

import wordshape
from wordshape import TrainingInterrupted, UserError
from wordshape.folder import CHECKPOINT, WEIGHTS, read_arrays
from wordshape.settings import Budget, TrainingSettings
from wordshape.tasks.translate.translator import Translator
from wordshape.text.pairs import Pair
from wordshape.text.symbols import UNKNOWN
from wordshape.training.batches import Pools
from wordshape.training.loop import Trainer
from wordshape.training.schedule import Schedule, State

PAIRS = toy_pairs(300)
on_cpu_only = pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA is not deterministic")


def train(out, pairs=PAIRS, settings=None, **options):
    return wordshape.train("translate", pairs, out=out, settings=TINY | (settings or {}), **options)


def history(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def after_step(monkeypatch, step, action):
    update = Trainer.update

    def update_then_act(trainer, *arguments):
        update(trainer, *arguments)
        if trainer.state.step == step:
            action(trainer)

    monkeypatch.setattr(Trainer, "update", update_then_act)


@on_cpu_only
@pytest.mark.parametrize(
    ("preset", "precision", "number"),
    [
        ("robust", "auto", signal.SIGINT),
        ("subword", "float32", signal.SIGTERM),
        ("curriculum", "float32", signal.SIGINT),  # Its second stage begins at step 16.
    ],
)
def test_resumed_equals_uninterrupted(tmp_path, monkeypatch, preset, precision, number):
    settings = {"training.dropout": 0.3, "training.dropout_epochs": 1}
    options = {"preset": preset, "settings": settings | {"training.precision": precision}}
    train(tmp_path / "whole", steps=40, **options)
    after_step(monkeypatch, 17, lambda _: os.kill(os.getpid(), number))
    with pytest.raises(TrainingInterrupted, match="step 17"):
        train(tmp_path / "parts", steps=40, **options)
    train(tmp_path / "parts", resume=True, **options)
    for name in (WEIGHTS, CHECKPOINT):
        whole, parts = (read_arrays(tmp_path / run / name)[0] for run in ("whole", "parts"))
        np.testing.assert_equal(parts, whole)


def test_a_killed_run_resumes(tmp_path, write, command):
    config = write("tiny.toml", "\n".join(f"{k} = {json.dumps(v)}" for k, v in TINY.items()))
    out = tmp_path / "model"
    command += ["train", "translate", "--train", write("a.tsv", as_tsv(PAIRS)), "--out", out]
    command += ["--config", config, "--set", "training.checkpoint_seconds=0", "--steps", "90"]
    with subprocess.Popen(command) as process:
        while not (out / "metrics.jsonl").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    resumed = subprocess.run([*command, "--resume"], capture_output=True, text=True, check=True)
    assert "Resuming at step" in resumed.stderr
    assert [record["step"] for record in history(out)] == [50, 90]


def test_without_a_budget_training_stops_and_remembers_its_patience(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "wordshape.tasks.translate.problem.TranslationProblem.validate", lambda _: {"chrf": 1}
    )
    after_step(monkeypatch, 150, lambda _: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(TrainingInterrupted):
        train(tmp_path, settings={"training.patience": 1})
    train(tmp_path, resume=True)
    assert [record["step"] for record in history(tmp_path)] == [100, 200, 240]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_schedule_in_minutes_ends_inside_them():
    schedule = Schedule(Budget(minutes=1), TrainingSettings(), 1000)
    schedule.state = state = State(step=100, validation_seconds=2)
    rates = []
    while not schedule.is_over():
        rates.append(schedule.rate())
        state.seconds += 1
    assert 45 < state.seconds < 60 - state.validation_seconds
    assert rates == sorted(rates, reverse=True)
    assert rates[-1] < rates[0] / 20


def test_dropout_rises_from_zero_in_each_stage():
    settings = TrainingSettings(dropout=0.4, dropout_epochs=4, curriculum=[10, 0])
    schedule, rates = Schedule(Budget(), settings, 100), []
    for stage in (0, 0, 0, 1, 1, 2):
        schedule.state.stage = stage
        schedule.state.examples += 100
        rates.append(schedule.dropout())
        schedule.state.history.append({"epoch": schedule.epochs, "stage": stage})
    assert rates == pytest.approx([0.1, 0.2, 0.3, 0.1, 0.2, 0.1])


def test_each_epoch_holds_every_example_once_with_fresh_noise():
    def prepare(indices, seed):
        return [SimpleNamespace(index=i, seed=seed, lengths=(1 + i % 9, 5)) for i in indices]

    batches = [b.content for b in islice(Pools(100, prepare, list, 40, 0).batches(()), 60)]
    seen = [example for batch in batches for example in batch]
    for epoch in (seen[:100], seen[100:200]):
        assert sorted(example.index for example in epoch) == list(range(100))
    assert seen[0].seed != seen[100].seed
    assert all(len(batch) * max(max(e.lengths) for e in batch) <= 40 for batch in batches)


def test_a_huge_learning_rate_stops_with_advice_that_works(tmp_path):
    with pytest.raises(UserError, match=r"diverged.*training\.learning_rate=0\.004"):
        train(tmp_path, steps=30, settings={"training.learning_rate": 1e6})
    train(tmp_path, resume=True, settings={"training.learning_rate": 0.004})
    assert history(tmp_path)[-1]["step"] == 30


def test_divergence_keeps_the_last_good_model(tmp_path, monkeypatch):
    after_step(monkeypatch, 55, lambda t: next(t.problem.module.parameters()).data.fill_(np.nan))
    with pytest.raises(UserError, match=r"diverged at step 56.*is kept"):
        train(tmp_path, steps=100, settings={"training.checkpoint_seconds": 0})
    assert wordshape.load(tmp_path).provenance["validation"]["step"] == 50
    for name in (WEIGHTS, CHECKPOINT):
        assert all(np.isfinite(array).all() for array in read_arrays(tmp_path / name)[0].values())


def test_odd_pairs_give_a_finite_loss(tmp_path, caplog):
    pairs = [("", "a"), ("w", "doubleyou"), ("\u200b", "b"), ("{x}", "{x}"), ("x" * 2000, "c")]
    train(tmp_path, pairs, valid=[("w", "doubleyou")], steps=5)
    assert np.isfinite(history(tmp_path)[-1]["loss"])
    assert "dropped 1" in caplog.text
    assert "Skipped 2" in caplog.text


def test_a_model_is_never_replaced_unasked(tmp_path):
    train(tmp_path, steps=2)
    before = (tmp_path / WEIGHTS).read_bytes()
    for options, message in [
        ({}, "--overwrite"),
        ({"resume": True, "pairs": PAIRS[1:]}, "needs the data"),
        ({"resume": True, "settings": {"model.width": 64}}, "cannot change"),
        ({"overwrite": True, "settings": {"model.reader": "nope"}}, "no reader"),
        ({"overwrite": True, "settings": {"model.factor": 5}}, "model.factor needs the reader"),
        ({"overwrite": True, "parent": tmp_path}, "same folder"),
    ]:
        with pytest.raises(UserError, match=message):
            train(tmp_path, steps=3, **options)
    (tmp_path / CHECKPOINT).unlink()
    with pytest.raises(UserError, match="already holds"):
        train(tmp_path, steps=3, resume=True)
    assert (tmp_path / WEIGHTS).read_bytes() == before
    train(tmp_path, steps=3, overwrite=True)
    assert (tmp_path / WEIGHTS).read_bytes() != before


def test_a_write_that_fails_halfway_leaves_the_earlier_checkpoint(tmp_path, monkeypatch):
    train(tmp_path, steps=3)
    write_bytes = Path.write_bytes

    def fail_halfway(path, data):
        write_bytes(path, data[: len(data) // 2])
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fail_halfway)
        with pytest.raises(UserError, match="No space left"):
            train(tmp_path, steps=6, resume=True)
    assert read_arrays(tmp_path / CHECKPOINT)[1]["state"]["step"] == 3
    train(tmp_path, steps=6, resume=True)
    assert history(tmp_path)[-1]["step"] == 6


def test_growing_keeps_old_symbols_and_their_weights(toy_model):
    grown = Translator.create([Pair("żółw", "żółw")] * 30, toy_model.settings, toy_model)
    grown.inherit(toy_model)
    old_table, new_table = (m.network.target_embedding.weight for m in (toy_model, grown))
    assert len(new_table) > len(old_table)
    assert torch.equal(new_table[: len(old_table)], old_table)
    assert UNKNOWN not in grown.codec.target.encode("żółw")
    assert grown.codec.source.knows("ż")
    assert not toy_model.codec.source.knows("ż")
    assert np.array_equal(*(m.codec.source.alphabet.read("a") for m in (toy_model, grown)))


def test_fine_tuning_learns_a_word_in_new_letters(tmp_path, toy_folder):
    def reworded(pairs):
        return [(s.replace("hund", "żółw"), t.replace("dog", "čáp")) for s, t in pairs]

    pairs = reworded(toy_pairs(2000))
    model = wordshape.train("translate", pairs, out=tmp_path, steps=200, parent=toy_folder)
    assert accuracy(model, reworded(unseen_pairs(50))) >= 0.9
