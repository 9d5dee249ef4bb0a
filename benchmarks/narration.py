"""Records a narrated lesson, times that, and checks the video with a speech recogniser.

Run it as `python -m benchmarks.narration`, after `pip install ".[voice]" torch transformers`. It needs Linux or macOS,
and PyAV 16 or later. The first run downloads the voice and the recogniser.
"""

import argparse
import difflib
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np

from sim.app.launch import launch_lesson
from sim.speech.wording import spoken

ROOT = Path(__file__).parents[1]
RECOGNISER = "openai/whisper-base"
RATE = 16_000  # The recogniser's.
AUDIBLE = 0.003
NEAR_SECONDS = 0.4  # How far from a chapter's start its caption and its speech are looked for.
CAPTION_ROWS = slice(-110, -20)
MOST_WRONG, MOST_APART, MOST_OF_LENGTH = 0.1, 0.1, 0.5


def record(label: str, project: Path, video: Path, *flags: str) -> float:
    """Prints the time taken, from the start of the process, and returns it as a share of the video's length."""
    began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "main.py", "record", str(video), *flags]
    subprocess.run(command, check=True, cwd=project, stdout=subprocess.DEVNULL)
    seconds, used = time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    with av.open(str(video)) as file:
        length = file.duration / av.time_base
    print(f"{label:<12}{length:6.1f} s of video in {seconds:5.1f} s, with {used:5.1f} s of processor", flush=True)
    return seconds / length


def spoken_text(lesson: str) -> list[str]:
    app, scenes = launch_lesson(lesson), []
    while app.lesson:
        while not app.lesson.waiting:
            app.tick(1)
        scenes.append(spoken(app.lesson.speech.text) if app.lesson.speech else "")
        app.lesson.go_to(app.lesson.scene + 1)
    return scenes


def soundtrack(video: Path) -> np.ndarray:
    with av.open(str(video)) as file:
        resampler = av.AudioResampler("flt", "mono", RATE)
        parts = [part for frame in file.decode(audio=0) for part in resampler.resample(frame)]
    assert abs(parts[0].time) < 0.001
    return np.concatenate([part.to_ndarray()[0] for part in parts])


def lags(video: Path, sound: np.ndarray, starts: list[float]) -> list[float]:
    """For each scene, how long after its caption appears in the pixels its speech is first heard."""
    times, changes, before = [], [], None
    with av.open(str(video)) as file:
        for frame in file.decode(video=0):
            if any(abs(frame.time - start) < NEAR_SECONDS + 0.1 for start in starts):
                caption = frame.to_ndarray(format="gray")[CAPTION_ROWS].astype(int)
                if any(abs(frame.time - start) < NEAR_SECONDS for start in starts):
                    times.append(frame.time)
                    changes.append(np.inf if before is None else np.abs(caption - before).mean())
                before = caption
    found = []
    for start in starts:
        shown = times[np.argmax(np.where(np.abs(np.array(times) - start) < NEAR_SECONDS, changes, -1))]
        first = max(round((start - NEAR_SECONDS) * RATE), 0)
        found.append((first + np.argmax(np.abs(sound[first:]) > AUDIBLE)) / RATE - shown)
    return found


def wrong_words(sound: np.ndarray, starts: list[float], scenes: list[str]) -> float:
    """Prints each difference, and returns the share of words that were changed, dropped or added."""
    from transformers import pipeline

    listen = pipeline("automatic-speech-recognition", RECOGNISER)
    wrong = total = 0
    clips = np.split(sound, [round(start * RATE) for start in starts[1:]])
    for number, (clip, text) in enumerate(zip(clips, scenes, strict=True), 1):
        transcript = listen({"raw": clip, "sampling_rate": RATE}, generate_kwargs={"language": "en"})["text"]
        # Whisper's own normaliser makes "five hundred" and "500" alike, and likewise British and American spellings.
        said, heard = (listen.tokenizer.normalize(each).split() for each in (text, transcript))
        for kind, a, b, c, d in difflib.SequenceMatcher(None, said, heard, autojunk=False).get_opcodes():
            if kind != "equal":
                wrong += max(b - a, d - c)
                print(f"  scene {number}: {' '.join(said[a:b])!r} was heard as {' '.join(heard[c:d])!r}")
        total += len(said)
    print(f"{wrong} of {total} words are wrong: {wrong / total:.1%}")
    return wrong / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", default="tour")
    parser.add_argument("--voice", default="en_US-ljspeech-medium")
    parser.add_argument("--beside", type=Path, metavar="FOLDER", help="also time silent videos, here and in that copy")
    options = parser.parse_args()
    scenes = spoken_text(options.lesson)  # This also fills the compile cache.
    with tempfile.TemporaryDirectory() as folder:
        video, lesson = Path(folder, "narrated.mp4"), ("--lesson", options.lesson)
        if options.beside:
            record("silent", ROOT, Path(folder, "silent.mp4"), *lesson)
            record("that copy", options.beside, Path(folder, "other.mp4"), *lesson)
        share = record("narrated", ROOT, video, *lesson, "--voice", options.voice)
        with av.open(str(video)) as file:
            starts = [float(chapter["start"] * chapter["time_base"]) for chapter in file.chapters()]
        sound = soundtrack(video)
        late = lags(video, sound, starts)
    print(f"Speech begins {min(late):.3f} to {max(late):.3f} s after its caption; {late[-1]:.3f} s in the last scene")
    wrong = wrong_words(sound, starts, scenes)
    sys.exit(int(wrong > MOST_WRONG or np.abs(late).max() > MOST_APART or share > MOST_OF_LENGTH))


if __name__ == "__main__":
    main()
