"""Draws the spectrogram of an audio file, with time to the right and frequency upwards.

It needs `pip install pillow soundfile`.
"""

import argparse
import sys

import numpy as np
import numpy.typing as npt
import soundfile
from PIL import Image

import stagefft as sf

MOST_COLUMNS = 4096
DECIBELS_SHOWN = 90


def spectrogram(samples: npt.NDArray[np.float32], n: int) -> Image.Image:
    """From (samples, channels). The channels' powers are added."""
    length, channels = samples.shape
    hop = max(n // 4, -(-length // MOST_COLUMNS))
    steps = [
        sf.Frames(axis=0, hop=hop, length=length, first=-(n // 2)),
        sf.Multiply(np.hanning(n + 1)[:n, None].astype(np.float32)),
        sf.Fft(),
        sf.Power(),
        sf.Sum(2),
        sf.Log(floor=1e-20, factor=10 / np.log(10)),
    ]
    pipeline = sf.Pipeline((-(-length // hop), n, channels), steps, "float32", axes=[1])
    decibels = pipeline(samples)[:, ::-1, 0].T
    brightness = np.clip(1 + (decibels - max(decibels.max(), -100)) / DECIBELS_SHOWN, 0, 1)
    return Image.fromarray(np.round(255 * brightness).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", help="WAV, FLAC, Ogg or another format that libsndfile reads")
    parser.add_argument("picture", help="a PNG file, which must not exist yet")
    parser.add_argument("--frame", type=int, default=1024, help="the samples in each frame")
    arguments = parser.parse_args()
    if not 4 <= arguments.frame <= 1 << 16:
        parser.error("--frame must be from 4 to 65536")
    try:
        with open(arguments.audio, "rb") as file:
            samples, _ = soundfile.read(file, dtype="float32", always_2d=True)
        if samples.size == 0 or not np.isfinite(samples).all():
            sys.exit(f"{arguments.audio} has no samples, or some that are not finite")
        picture = spectrogram(samples, arguments.frame)
        with open(arguments.picture, "xb") as output:
            picture.save(output, "PNG")
    except soundfile.LibsndfileError as error:
        sys.exit(f"{arguments.audio}: {error.error_string}")
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
