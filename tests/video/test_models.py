"""The real pip, with a folder of wheels as the user's index."""

import hashlib
import zipfile
from dataclasses import replace

import pytest

from gaitway.errors import UnavailableError
from gaitway.video.models import ModelFile, load

WEIGHTS = b"not real weights"
MODEL = ModelFile("maker==1.0", "maker/tiny.tflite", hashlib.sha256(WEIGHTS).hexdigest(), "A maker")


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    monkeypatch.setenv("GAITWAY_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with zipfile.ZipFile(path := tmp_path / "maker-1.0-py3-none-any.whl", "w") as archive:
        archive.writestr(MODEL.member, WEIGHTS)
        archive.writestr("maker-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        metadata = "Metadata-Version: 2.1\nName: maker\nVersion: 1.0\n"
        archive.writestr("maker-1.0.dist-info/METADATA", metadata)
    return path


def test_a_model_is_fetched_once_and_replaces_a_damaged_copy(wheel, capfd):
    MODEL.path.parent.mkdir()
    MODEL.path.write_bytes(WEIGHTS[:-1])

    assert load(MODEL) == WEIGHTS
    wheel.unlink()

    assert load(MODEL) == WEIGHTS
    assert list(MODEL.path.parent.iterdir()) == [MODEL.path]
    assert capfd.readouterr().out == ""


def test_a_download_with_another_digest_is_not_kept(wheel):
    with pytest.raises(UnavailableError, match="wrong SHA-256"):
        load(replace(MODEL, sha256="0" * 64))
    assert not MODEL.path.exists()


def test_with_no_index_the_error_says_what_to_put_where(wheel):
    wheel.unlink()
    with pytest.raises(UnavailableError, match="gaitway models") as failure:
        load(MODEL)
    assert str(MODEL.path) in str(failure.value)
