"""Measure how much injected damage the text judge detects and classifies, and its false positives.

    python benchmarks/text_damage.py CORPUS [--seed N] [--max-pages N]

Two engines read each page. Where the judge passes their answers, one answer is mutated at a random
position, once per output row, and judged again. Exits 1 if a rate is outside its bound.
"""

import argparse
import random
import re
import sys
import textwrap
import time
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inputs import find_pdfs
from limits import run_limited
from text_judging import find_failing_kinds

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.probes.text.judge import warm_up

MAX_FALSE_NEGATIVE_RATE = 0.03
MAX_FALSE_POSITIVE_RATE = 0.02

type Mutation = Callable[[str, random.Random], str]
type PageTexts = tuple[str, str]
"""A page as PDFium reads it, and as PyMuPDF reads it."""


def replace_match(pattern: str, replacement: str | Callable[[str], str]) -> Mutation:
    """Return a mutation that replaces one randomly chosen match of `pattern`."""

    def mutate_text(text: str, rng: random.Random) -> str:
        matches = list(re.finditer(pattern, text))
        if not matches:
            return text
        match = rng.choice(matches)
        new_text = replacement(match[0]) if callable(replacement) else match.expand(replacement)
        return text[: match.start()] + new_text + text[match.end() :]

    return mutate_text


def shuffle_lines(text: str, rng: random.Random) -> str:
    """Shuffle the lines, keeping each hyphenated line together with the next."""
    lines = re.split(r"(?<![-\xad])(?<![-\xad] )\n", text.strip())
    return "\n".join(rng.sample(lines, len(lines)))


def rewrap_lines(text: str, rng: random.Random) -> str:
    width = rng.randrange(20, 120)
    # U+FFFE is how PDFium reports a hyphen at the end of a line.
    dehyphenated = re.sub(r"(?<=[^\W\d])- *\n", "\ufffe", text)
    return textwrap.fill(dehyphenated, width, break_long_words=False, break_on_hyphens=False)


def interleave_columns(text: str, _: random.Random) -> str:
    """Put the second half of the lines beside the first, like an engine that sorts by height."""
    lines = text.strip().split("\n")
    half = len(lines) // 2
    rows = [f"{left}  {right}" for left, right in zip(lines[:half], lines[half:], strict=False)]
    return "\n".join(rows + lines[2 * half :])


def exchange_numbers(text: str, rng: random.Random) -> str:
    """Swap the numbers of two lines that have different labels."""
    pattern = r"(?m)^(?P<label>.*[A-Za-z]{3}.* )(?P<number>\d+(?:[.,]\d+)*)(?= |$)"
    matches = list(re.finditer(pattern, text))
    if len(matches) < 2:
        return text
    first, second = sorted(rng.sample(matches, 2), key=re.Match.start)
    if first["label"].split() == second["label"].split():
        return text
    prefix, suffix = text[: first.start("number")], text[second.end() :]
    middle = text[first.end() : second.start("number")]
    return prefix + second["number"] + middle + first["number"] + suffix


# Detection of an exchange is guaranteed between otherwise equal lines, so the first row is judged
# against the unmodified answer. The second is judged against the other engine's, and has no bound.
EXCHANGE_IN_SAME_LINES, EXCHANGE_IN_OTHER_LINES = "values exchanged", "... in other lines"
# This has no bound either: it is harmless on a page without prose.
COLUMNS_INTERLEAVED = "columns interleaved"
WORD = r"(?<!\S)(?<!-\n)[a-z]{4,}(?!\S)"

# A mutation's name is part of its random seed.
HARMLESS_MUTATIONS: dict[str, Mutation] = {
    "spaces widened": lambda text, _: text.replace(" ", "\u00a0 ").replace("\n", " \n\n"),
    "ligatures": lambda text, _: text.replace("fi", "\ufb01").replace("fl", "\ufb02"),
    "accents decomposed": lambda text, _: unicodedata.normalize("NFD", text),
    "word hyphenated": replace_match(WORD, lambda word: f"{word[:2]}-\n{word[2:]}"),
    "lines shuffled": shuffle_lines,
    "lines rewrapped": rewrap_lines,
}
# Each has the finding kind that is expected for it.
HARMFUL_MUTATIONS: dict[str, tuple[str, Mutation]] = {
    "digit changed": ("changed", replace_match(r"[0-9]", lambda digit: str((int(digit) + 3) % 10))),
    "digit raised": ("changed", replace_match(r"(?<=\w)2", "\u00b2")),
    "letter lost": ("missing", replace_match(r"(?<=[a-z])[a-z](?=[a-z])", "")),
    "minus sign lost": ("missing", replace_match(r"(?<= )[-\u2212](?=\d)", "")),
    "word lost": ("missing", replace_match(WORD, "")),
    "line lost": ("missing", replace_match(r"(?m)(?<=\n).*[A-Za-z]{3}.*\n(?=.*\w)", "")),
    "glyph unmapped": ("unmapped", replace_match(r"[a-z]", "\ufffd")),
    "words glued": ("glued_words", replace_match(r"(?<=[a-z]{2}) (?=[a-z]{2})", "")),
    "word split": ("glued_words", replace_match(WORD, lambda word: f"{word[:2]} {word[2:]}")),
    "numbers glued": ("glued_numbers", replace_match(r"(?<=\d) (?=\d)", "")),
    "number split": ("glued_numbers", replace_match(r"(?<=\d)(?=\d)", " ")),
    "word reversed": ("reversed", replace_match(WORD, lambda word: word[::-1])),
    "word doubled": ("doubled", replace_match(WORD, r"\g<0> \g<0>")),
    "letters doubled": (
        "doubled",
        replace_match(WORD, lambda word: re.sub(".", r"\g<0>\g<0>", word)),
    ),
    "letters swapped": (
        "scrambled",
        replace_match(r"(?<=[a-z]{2})([a-z])([a-z])(?=[a-z])", r"\2\1"),
    ),
    "words swapped": ("word_order", replace_match(r"(?<= )([a-z]+) ([a-z]+)(?= )", r"\2 \1")),
    EXCHANGE_IN_SAME_LINES: ("exchanged", exchange_numbers),
    EXCHANGE_IN_OTHER_LINES: ("exchanged", exchange_numbers),
    COLUMNS_INTERLEAVED: ("interleaved", interleave_columns),
    "minus sign softened": ("lookalikes", replace_match(r"(?<= )-(?=\$?\.?\d)", "\xad")),
}


@dataclass
class MutationResult:
    name: str
    expected_kind: str | None
    """None for a harmless mutation."""
    page_count: int = 0
    failed_count: int = 0
    correct_kind_count: int = 0

    @property
    def is_within_bound(self) -> bool:
        failure_rate = self.failed_count / self.page_count
        if self.expected_kind is None:
            return failure_rate <= MAX_FALSE_POSITIVE_RATE
        has_no_bound = self.name in (EXCHANGE_IN_OTHER_LINES, COLUMNS_INTERLEAVED)
        return has_no_bound or 1 - failure_rate <= MAX_FALSE_NEGATIVE_RATE


def extract_texts(path: Path, max_pages: int) -> list[PageTexts]:
    """Return the texts of each page, or an empty list if either engine fails."""
    pdf, options = path.read_bytes(), Options(max_pages=max_pages)
    try:
        pages = zip(pdfium.text(pdf, options), pymupdf.text(pdf, options), strict=False)
        return [(text.replace("\r\n", "\n"), pymupdf_text) for text, pymupdf_text in pages]
    except Exception:
        return []


def iter_passing_pages(corpus: Path, max_pages: int) -> Iterator[PageTexts]:
    """Yield the pages that have text, and on which the two engines agree."""
    for path in find_pdfs([corpus]):
        for pdfium_text, pymupdf_text in run_limited(extract_texts, path, max_pages) or ():
            if pdfium_text.strip() and not find_failing_kinds(pdfium_text, pymupdf_text):
                yield pdfium_text, pymupdf_text


def evaluate_mutations(pages: list[PageTexts], seed: int) -> Iterator[MutationResult]:
    """Yield the result of each mutation that changes at least one of `pages`."""
    harmless = {name: (None, mutate) for name, mutate in HARMLESS_MUTATIONS.items()}
    for name, (expected_kind, mutate) in (harmless | HARMFUL_MUTATIONS).items():
        result = MutationResult(name, expected_kind)
        for pdfium_text, pymupdf_text in pages:
            mutated_text = mutate(pdfium_text, random.Random(f"{seed} {name} {pdfium_text!a}"))
            if mutated_text == pdfium_text:
                continue
            reference_text = pdfium_text if name == EXCHANGE_IN_SAME_LINES else pymupdf_text
            kinds = find_failing_kinds(mutated_text, reference_text)
            result.page_count += 1
            result.failed_count += bool(kinds)
            result.correct_kind_count += kinds == {expected_kind}
        if result.page_count:
            yield result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--max-pages", type=int, default=5)
    arguments = parser.parse_args()
    warm_up()
    unique_pages = list(dict.fromkeys(iter_passing_pages(arguments.corpus, arguments.max_pages)))
    start = time.process_time()
    results = list(evaluate_mutations(unique_pages, arguments.seed))
    cpu_seconds = time.process_time() - start

    print(f"{'edit':22}{'pages':>6}{'failed':>8}{'right kind':>12}")
    for result in results:
        correct_kinds = result.correct_kind_count if result.expected_kind else ""
        print(f"{result.name:22}{result.page_count:6}{result.failed_count:8}{correct_kinds:>12}")
    pair_count = sum(result.page_count for result in results)
    milliseconds_per_pair = 1000 * cpu_seconds / max(pair_count, 1)
    print(f"{len(unique_pages)} pages; {milliseconds_per_pair:.1f} ms of CPU per pair")
    return 0 if results and all(result.is_within_bound for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
