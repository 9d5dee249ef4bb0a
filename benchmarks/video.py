"""Times `tdlab record` beside Gymnasium's RecordVideo, and measures the peak memory of each.

Run it as `python -m benchmarks.video`, after `pip install moviepy`. It needs Linux or macOS.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FPS = 30
FRAMES = 600


def ours(folder: Path, frames: int) -> int:
    """The default video: two worlds learning, at 720p."""
    from sim.cli.main import main

    assert main(["record", str(folder / "ours.mp4"), "--seconds", str(frames / FPS), "--fps", str(FPS)]) == 0
    return 1280 * 720


def peer(folder: Path, frames: int) -> int:
    """CartPole-v1 under random actions, as one video."""
    import gymnasium

    plain = gymnasium.make("CartPole-v1", render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(plain, str(folder), step_trigger=lambda n: n == 0, video_length=frames)
    env.reset(seed=0)
    height, width, _ = plain.render().shape
    steps = 0
    while steps == 0 or env.recording:
        steps += 1
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
    env.close()
    return width * height


def measure(side: str, frames: int) -> dict[str, float]:
    """After a short first video, which takes the imports and any compiling out of the timing."""
    import av

    record = {"ours": ours, "peer": peer}[side]
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as folder:
        record(Path(first), 10)
        began, used = time.perf_counter(), _processor_seconds()
        pixels = record(Path(folder), frames)
        seconds, used = time.perf_counter() - began, _processor_seconds() - used
        with av.open(str(next(Path(folder).glob("*.mp4")))) as file:
            written = file.streams.video[0].frames
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"frames": written, "pixels": pixels, "seconds": seconds, "processor": used, "peak": peak}


def _processor_seconds() -> float:
    """The peer encodes in a child process."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def in_a_fresh_process(side: str, frames: int) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.video", "--side", side, "--frames", str(frames)]
    return json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-1])


def report(label: str, side: str, frames: int) -> float:
    """Prints a line, and returns the pixels a second."""
    result = in_a_fresh_process(side, frames)
    rate = result["frames"] / result["seconds"]
    print(
        f"{label:<12}{result['frames']:>7,} frames {rate:7.1f} frames/s {rate * result['pixels'] / 1e6:7.1f} Mpixel/s"
        f" {1000 * result['processor'] / result['frames']:6.1f} ms of processor a frame"
        f" {result['peak'] / 1e6:6.0f} MB at peak",
        flush=True,
    )
    return rate * result["pixels"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=FRAMES)
    parser.add_argument("--side", choices=("ours", "peer"), help="measure one side, in this process")
    options = parser.parse_args()
    if options.side:
        print(json.dumps(measure(options.side, options.frames)))
        return
    in_a_fresh_process("ours", 10)  # Fills the compile cache, since compiling takes memory of its own.
    our_rate = report("TD Lab", "ours", options.frames)
    peer_rate = report("RecordVideo", "peer", options.frames)
    print(f"TD Lab renders {our_rate / peer_rate:.1f} times as many pixels a second")
    report("TD Lab ×10", "ours", 10 * options.frames)


if __name__ == "__main__":
    main()
