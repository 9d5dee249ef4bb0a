"""Turns timed pictures into MP4, WebM or GIF. Importing this loads FFmpeg, which takes a moment."""

import tempfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import av.filter
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from agents.values.model import Array
from sim.ui.video.tracks import Soundtrack, Tracks

Size = tuple[int, int]
Timed = tuple[int, Array]  # A frame's number, and its pixels as [row, column, blue green red unused].

BT709 = 1  # FFmpeg's number for it, as a matrix and as primaries, which sRGB shares.
SRGB = 13  # The transfer curve, IEC 61966-2-1. Tagged as BT.709's, the picture is paler in players that obey tags.
LIMITED_RANGE = 1
KEYFRAME_SECONDS = 4
THREADS = 2  # Each holds frames of its own, so memory must not grow with the number of cores.
H264 = {"preset": "ultrafast", "qp": "22"}  # On flat colours and text, slower presets save little.
VP9 = {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "7", "row-mt": "1", "tune-content": "screen"}
SOUND_BITS = 96_000  # So many bits a second are ample for one voice.
HAS_CHAPTERS = hasattr(av.container.OutputContainer, "set_chapters")  # PyAV 15, the last for macOS 13, lacks them.


class Codecs(NamedTuple):
    picture: str
    picture_options: dict[str, str]
    sound: str
    sound_options: dict[str, str]


MP4 = Codecs("libx264", H264, "aac", {"aac_coder": "fast"})
WEBM = Codecs("libvpx-vp9", VP9, "libopus", {})


def encode(path: Path, pictures: Iterable[Timed], size: Size, fps: int, tracks: Tracks) -> None:
    """Writes a video in the format that the path's suffix names.

    A GIF has no other tracks. Failures are raised as OSError.
    """
    kind = path.suffix.lower()
    even = size[0] + size[0] % 2, size[1] + size[1] % 2  # A movie keeps one colour for each 2×2 block.
    try:
        if kind == ".gif":
            _gif(path, pictures, size, fps)
        elif kind == ".webm":
            _movie(av.open(str(path), "w", "webm"), WEBM, pictures, even, fps, tracks)
        else:
            file = av.open(str(path), "w", "mp4", options={"movflags": "+faststart"})
            _movie(file, MP4, pictures, even, fps, tracks)
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from None


def _stream(file: Any, codec: str, pixel_format: str, size: Size, fps: int, options: dict[str, str]) -> Any:
    stream = file.add_stream(codec, rate=fps, options=options)
    context = stream.codec_context
    context.width, context.height, context.pix_fmt = *size, pixel_format
    return stream


def _frames(pictures: Iterable[Timed], size: Size, fps: int, **conversion: Any) -> Iterator[VideoFrame]:
    converter = VideoReformatter()
    for number, pixels in pictures:
        frame = converter.reformat(_wrapped(_fitted(pixels, size)), **conversion)
        frame.pts, frame.time_base = number, Fraction(1, fps)
        yield frame


def _wrapped(pixels: Array) -> VideoFrame:
    return VideoFrame.from_numpy_buffer(pixels, format="bgra")


def _fitted(pixels: Array, size: Size) -> Array:
    """The picture at the video's size.

    It is scaled to fit and centred, but one that is a pixel short only repeats its edge.
    """
    height, width = pixels.shape[:2]
    if (width, height) == size:
        return pixels
    if 0 <= size[0] - width <= 1 and 0 <= size[1] - height <= 1:
        return np.pad(pixels, ((0, size[1] - height), (0, size[0] - width), (0, 0)), "edge")
    scale = min(size[0] / width, size[1] / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    fitted = np.zeros((size[1], size[0], 4), np.uint8)
    fitted[top : top + height, left : left + width] = _wrapped(pixels).reformat(width, height).to_ndarray()
    return fitted


def _movie(file: Any, codecs: Codecs, pictures: Iterable[Timed], size: Size, fps: int, tracks: Tracks) -> None:
    with file:
        if tracks.title:
            file.metadata["title"] = tracks.title
        stream = _stream(file, codecs.picture, "yuv420p", size, fps, codecs.picture_options)
        sound, frames = tracks.sound and _SoundStream(file, codecs, tracks.sound), 0
        context = stream.codec_context
        context.gop_size, context.thread_type, context.thread_count = KEYFRAME_SECONDS * fps, "FRAME", THREADS
        # The tags only describe the pixels, so the conversion below has to match them.
        context.colorspace = context.color_primaries = BT709
        context.color_trc, context.color_range = SRGB, LIMITED_RANGE
        for frame in _frames(pictures, size, fps, format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"):
            file.mux(stream.encode(frame))
            frames = (frame.pts or 0) + 1
            if sound:
                file.mux(sound.through(frames - 1))
        file.mux(stream.encode())
        if sound:
            file.mux(sound.stream.encode())
        if HAS_CHAPTERS:
            file.set_chapters(_chapters(tracks.chapters, frames, fps))


class _SoundStream:
    def __init__(self, file: Any, codecs: Codecs, track: Soundtrack) -> None:
        self.stream = file.add_stream(codecs.sound, rate=track.rate, options=codecs.sound_options, layout="mono")
        self.stream.codec_context.bit_rate = SOUND_BITS
        self._track, self._samples = track, 0

    def through(self, frame: int) -> list[Any]:
        """The packets that hold the sound up to the end of this frame."""
        packets = []
        for samples in self._track.through(frame):
            part = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
            part.sample_rate, part.pts, part.time_base = self._track.rate, self._samples, Fraction(1, self._track.rate)
            self._samples += len(samples)
            packets += self.stream.encode(part)
        return packets


def _chapters(starts: list[tuple[int, str]], frames: int, fps: int) -> list[dict[str, Any]]:
    ends = [*(start for start, _ in starts), frames][1:]
    return [
        {"id": number, "start": start, "end": end, "time_base": Fraction(1, fps), "metadata": {"title": title}}
        for number, ((start, title), end) in enumerate(zip(starts, ends, strict=True), 1)
    ]


def _gif(path: Path, pictures: Iterable[Timed], size: Size, fps: int) -> None:
    """Writes a GIF with one palette, which lets each frame hold only what changed.

    Until the palette is known, frames wait on disk.
    """
    with tempfile.TemporaryDirectory(prefix=".tdlab-", dir=path.parent) as folder:
        spool = str(Path(folder, "frames.mov"))
        palette = _spool(spool, pictures, size, fps)
        with av.open(spool, "r", "mov") as source, av.open(str(path), "w", "gif") as file:
            stream, graph = _stream(file, "gif", "pal8", size, fps, {}), av.filter.Graph()
            frames_in, palette_in = _inlet(graph, size, "rgb24", fps), _inlet(graph, (16, 16), "bgra", fps)
            # Dithering would speckle flat colours, and make the file several times larger.
            painter, outlet = graph.add("paletteuse", "dither=none:diff_mode=rectangle"), graph.add("buffersink")
            frames_in.link_to(painter, 0, 0)
            palette_in.link_to(painter, 0, 1)
            painter.link_to(outlet)
            graph.configure()
            palette.pts = 0
            palette_in.push(palette)
            palette_in.push(None)
            for number, frame in enumerate(source.decode(video=0)):
                frame.pts, frame.time_base = number, Fraction(1, fps)
                frames_in.push(frame)
                _drain(outlet, stream, file)
            frames_in.push(None)
            _drain(outlet, stream, file)
            file.mux(stream.encode())


def _spool(spool: str, pictures: Iterable[Timed], size: Size, fps: int) -> Any:
    """Keeps the frames without loss, and returns the colours that suit them best."""
    graph = av.filter.Graph()
    graph.link_nodes(_inlet(graph, size, "rgb24", fps), graph.add("palettegen"), graph.add("buffersink")).configure()
    with av.open(spool, "w", "mov") as file:
        stream = _stream(file, "qtrle", "rgb24", size, fps, {"g": "1000"})
        for frame in _frames(pictures, size, fps, format="rgb24"):
            if frame.pts is not None and frame.pts % max(fps // 5, 1) == 0:
                graph.push(frame)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    graph.push(None)
    return graph.pull()


def _inlet(graph: Any, size: Size, pixel_format: str, fps: int) -> Any:
    return graph.add_buffer(width=size[0], height=size[1], format=pixel_format, time_base=Fraction(1, fps))


def _drain(outlet: Any, stream: Any, file: Any) -> None:
    while True:
        try:
            frame = outlet.pull()
        except (BlockingIOError, EOFError):
            return
        file.mux(stream.encode(frame))
