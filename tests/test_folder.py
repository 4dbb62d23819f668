import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordshape
from wordshape import UserError

FIXTURES = Path(__file__).parent / "format-1"
TEXTS = ["hund katze.", "vоgеl smør."]


@pytest.fixture
def folder(toy_folder, tmp_path):
    return Path(shutil.copytree(toy_folder, tmp_path / "copy"))


def test_loaded_equals_saved_after_a_move(toy_model, tmp_path):
    toy_model.save(tmp_path / "here")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert {path.name for path in moved.iterdir()} == {"model.json", "model.safetensors"}
    assert list(wordshape.load(moved).stream(TEXTS)) == list(toy_model.stream(TEXTS))


@pytest.mark.parametrize("name", ["model.safetensors", "model.json"])
def test_a_halved_file_is_named(folder, name):
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(UserError, match=f"{name} is missing, damaged"):
        wordshape.load(folder)


def test_a_pickle_is_refused_unopened(folder):
    class LeavesATrace:
        def __reduce__(self):
            return Path.touch, (folder / "opened",)

    (folder / "model.safetensors").write_bytes(pickle.dumps({"weight": LeavesATrace()}))
    with pytest.raises(UserError, match=r"model\.safetensors"):
        wordshape.load(folder)
    assert not (folder / "opened").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "Upgrade"), ({"symbols": {}}, "damaged"), ({"settings": {}}, "damaged")],
)
def test_an_edited_description_is_refused(folder, change, message):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(UserError, match=message):
        wordshape.load(folder)


def test_a_swapped_symbol_or_a_flipped_bit_is_noticed_and_the_beam_may_be_edited(folder):
    path, weights = folder / "model.json", folder / "model.safetensors"
    text = path.read_text("utf-8")
    path.write_text(text.replace('" dog"', '" god"'), "utf-8")
    with pytest.raises(UserError, match="edited"):
        wordshape.load(folder)
    path.write_text(text.replace('"beam": 5', '"beam": 2'), "utf-8")
    assert wordshape.load(folder).settings.decoding.beam == 2
    data = weights.read_bytes()
    weights.write_bytes(data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])
    with pytest.raises(UserError, match=r"model\.safetensors.*checksum"):
        wordshape.load(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory is Linux's")
@pytest.mark.parametrize("fault", ["width", "layers", "pickle", "line"])
def test_refusals_come_under_a_cap_of_4_gb(command, tmp_path, write, fault):
    folder = shutil.copytree(FIXTURES / "translate", tmp_path / "model")  # It has no checksums.
    description = json.loads((folder / "model.json").read_bytes())
    changes = {"width": {"width": 2**20}, "layers": {"encoder_layers": 10**9}}
    description["settings"]["model"] |= changes.get(fault, {})
    (folder / "model.json").write_text(json.dumps(description))
    if fault == "pickle":
        (folder / "model.safetensors").write_bytes(pickle.dumps({"weight": [0.0]}))
    text = write("a.txt", "x" * (100_000_000 if fault == "line" else 1))
    capped = ["prlimit", "--data=4000000000", *command, "predict", folder, text]
    result = subprocess.run(capped, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert ("200,000 characters" if fault == "line" else "damaged") in result.stderr


@pytest.mark.parametrize("name", ["translate", "transduce", "match", "classify", "exported"])
def test_folders_of_format_1_give_what_they_gave(name):
    expected = json.loads((FIXTURES / name / "outputs.json").read_bytes())
    found = wordshape.load(FIXTURES / name).stream([text for text, _, _ in expected])
    for prediction, (_, output, score) in zip(found, expected, strict=True):
        assert (prediction.output, prediction.score) == pytest.approx((output, score), abs=0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="It needs fork and /dev/full")
def test_kills_and_a_full_disk_leave_a_folder_that_loads_or_says_why_not():
    script = Path(__file__).parent.parent / "benchmarks/kills.py"
    assert subprocess.run([sys.executable, script, "--kills", "4"]).returncode == 0
