"""Print what reading and writing a clip costs: python -m tests.media.costs CLIP"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import cv2

from shroudcam.media.video_reader import VideoReader
from shroudcam.media.video_writer import VideoWriter


def reading_ms(reader):
    started_s = time.process_time()
    count = sum(1 for _ in reader.frames())
    return (time.process_time() - started_s) / count * 1000


def writing_ms(reader, path):
    spent_s = []
    with VideoWriter(path, reader) as writer:
        for frame in reader.frames():
            started_s = time.process_time()
            writer.write(frame)
            spent_s.append(time.process_time() - started_s)
    return mean(spent_s) * 1000


def main(clip):
    cv2.setNumThreads(1)
    source = VideoReader(clip)
    source.is_near_lossless = True  # selects Motion JPEG for .mkv; the .mp4 row measures H.264
    print("| Format | Write | Read | PSNR | Mbit/s |\n|---|---|---|---|---|")
    print(f"| the clip | | {reading_ms(source):.1f} ms | | |")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".mkv", ".mp4", ".webm"):
            path = Path(folder, f"copy{suffix}")
            write_ms, copy = writing_ms(source, path), VideoReader(path)
            pairs = zip(source.frames(), copy.frames(), strict=True)
            psnr = mean(cv2.PSNR(before.image_bgr, after.image_bgr) for before, after in pairs)
            rate = path.stat().st_size * 8 / copy.duration_s / 1e6
            print(
                f"| `{suffix}` | {write_ms:.1f} ms | {reading_ms(copy):.1f} ms | {psnr:.0f} dB | {rate:.0f} |"
            )


if __name__ == "__main__":
    main(sys.argv[1])
