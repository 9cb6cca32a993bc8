"""The example, and the samples in the manual."""

import pathlib
import re
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from PIL import Image

ROOT = pathlib.Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/streaming.md"])
def test_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert samples
    exec("".join(samples), {})


def draw(folder, audio):
    command = [sys.executable, ROOT / "examples/spectrogram.py", folder / audio, folder / "out.png"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "subtype", "channels"),
    [("a.wav", "PCM_U8", 1), ("a.wav", "PCM_24", 2), ("a.flac", "PCM_16", 3)],
)
def test_a_tone_is_drawn_at_its_bin(tmp_path, name, subtype, channels):
    samples = np.zeros((20000, channels))
    samples[:, -1] = np.sin(2 * np.pi * 102 / 1024 * np.arange(20000)) / 2
    soundfile.write(tmp_path / name, samples, 16000, subtype)
    assert draw(tmp_path, name).returncode == 0
    picture = np.asarray(Image.open(tmp_path / "out.png"))
    assert picture.shape == (513, 79)
    assert set(picture[::-1, 2:-2].argmax(0)) == {102}


def test_nothing_is_overwritten_and_bad_audio_is_named(tmp_path):
    (tmp_path / "out.png").write_text("mine")
    soundfile.write(tmp_path / "a.wav", np.zeros(10), 16000)
    assert "File exists" in draw(tmp_path, "a.wav").stderr
    assert "out.png: Format not recognised" in draw(tmp_path, "out.png").stderr
    assert (tmp_path / "out.png").read_text() == "mine"
