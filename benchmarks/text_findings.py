"""List the findings about hidden text and reading order in a corpus, for labelling.

    python benchmarks/text_findings.py CORPUS [--max-pages N] [--out DIRECTORY]

With --out, the archive has the word diffs, and the pages with their hidden text outlined.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

KINDS = "hidden_text", "ocr_layer", "invisible_text", "interleaved", "exchanged"


def print_findings(archive_directory: Path) -> None:
    count_by_kind: Counter[str] = Counter()
    for line in (archive_directory / "documents.ndjson").read_bytes().splitlines():
        report = json.loads(line)
        findings = (finding for result in report["domains"] for finding in result["findings"])
        for finding in (finding for finding in findings if finding["kind"] in KINDS):
            count_by_kind[finding["kind"]] += 1
            columns = finding["kind"], report["input"]["name"], finding["page"]
            print(*columns, ",".join(finding["outliers"]), finding.get("excerpt"), sep="\t")
    print(dict(count_by_kind))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--max-pages", default="2")
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        archive_directory = arguments.out or Path(temporary_directory, "archive")
        command = [sys.executable, "-m", "pdfprobe", "sweep", arguments.corpus]
        command += ["-d", "text", "-d", "visibility", "--repeats", "2"]
        command += ["--max-pages", arguments.max_pages, "--out", archive_directory]
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode not in (0, 1):
            sys.exit("the sweep failed")
        print_findings(archive_directory)


if __name__ == "__main__":
    main()
