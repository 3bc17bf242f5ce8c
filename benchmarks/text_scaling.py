"""Measure how the text judge's time grows with the page size. It should be about linear.

python benchmarks/text_scaling.py [CHARACTERS]
"""

import argparse
import gc
import random
import time

from text_judging import find_failing_kinds

from pdfprobe.probes.text.judge import warm_up

SCALE_FACTOR = 10
VOCABULARY_SIZE = 5000
WORDS_PER_LINE, CHARACTERS_PER_LINE = 10, 60
FIRST_IDEOGRAPH, IDEOGRAPH_COUNT = 0x4E00, 3000
WORKER_GC_THRESHOLDS = 100_000, 5, 5


def generate_text_pairs(length: int) -> dict[str, tuple[str, str]]:
    """Return pairs of texts of about `length` characters, by the name of their difference."""
    rng = random.Random(length)
    vocabulary = [
        "".join(rng.choices("abcdefghij", k=rng.randrange(2, 9))) for _ in range(VOCABULARY_SIZE)
    ]
    line_count = length // CHARACTERS_PER_LINE
    lines = [" ".join(rng.choices(vocabulary, k=WORDS_PER_LINE)) for _ in range(line_count)]
    text, half, quarter = "\n".join(lines), length // 2, length // 4
    shuffled_text = "\n".join(rng.sample(lines, line_count))
    left_bits, right_bits = (" ".join(rng.choices("01", k=half)) for _ in range(2))
    ideographs = [chr(FIRST_IDEOGRAPH + rng.randrange(IDEOGRAPH_COUNT)) for _ in range(length)]
    return {
        "one letter added": (text, f"{text[:half]}X{text[half:]}"),
        "lines shuffled": (text, shuffled_text),
        "all words glued": (text, text.replace(" ", "")),
        "all words changed": (text, text.upper()),
        "equal tokens": ("0 " * half, "0 " * quarter + "1 " + "0 " * quarter),
        "random bits": (left_bits, right_bits),
        "combining marks": ("a" + "\u0301\u0323" * half, "b" + "\u0323\u0301" * half),
        "ideographs shuffled": ("".join(ideographs), "".join(rng.sample(ideographs, length))),
    }


def measure_cpu_seconds(left: str, right: str) -> float:
    start = time.process_time()
    find_failing_kinds(left, right)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("characters", nargs="?", type=int, default=1_000_000)
    large_length = parser.parse_args().characters
    small_length = large_length // SCALE_FACTOR
    warm_up()
    gc.set_threshold(*WORKER_GC_THRESHOLDS)
    small_pairs, large_pairs = generate_text_pairs(small_length), generate_text_pairs(large_length)
    print(f"{'CPU seconds':22}{small_length:>10,}{large_length:>12,}{'ratio':>8}")
    for name, small_pair in small_pairs.items():
        small_seconds = measure_cpu_seconds(*small_pair)
        large_seconds = measure_cpu_seconds(*large_pairs[name])
        ratio = large_seconds / small_seconds
        print(f"{name:22}{small_seconds:10.2f}{large_seconds:12.2f}{ratio:8.1f}", flush=True)


if __name__ == "__main__":
    main()
