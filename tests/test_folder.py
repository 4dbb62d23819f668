import json
import pickle
import shutil
from pathlib import Path

import pytest

import wordshape
from wordshape import UserError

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
