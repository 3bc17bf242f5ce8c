"""Measure a sweep's CPU time by engine and domain, with one run of each built-in engine per file.

    python benchmarks/engine_cost.py DIRECTORY... [--max-pages 5]

Each run is a fork of a warm process, as in a sweep. `adapter` is the fraction of the time spent in
the adapter's call; the rest is the fork, hashing and pixel conversion. Needs `fork`.
"""

import argparse
import contextlib
import dataclasses
import gc
import multiprocessing
import os
import sys
from pathlib import Path
from typing import NamedTuple

from inputs import find_pdfs
from limits import apply_limits

from pdfprobe.core.isolation.engine_messages import EngineRequest, EngineSetup
from pdfprobe.core.isolation.worker.engine_task import Task
from pdfprobe.core.plugins.contract import Engine, Options
from pdfprobe.engines.plugin import pdfprobe_engines
from pdfprobe.probes.plugin import pdfprobe_domains

MAX_OUTPUT_BYTES = 1 << 30


class RunCost(NamedTuple):
    total_seconds: float
    adapter_seconds: float


def measure_run(task: Task, request: dict[str, object]) -> RunCost:
    """Run `request` in a bare fork: the start-up of `multiprocessing` would add to its CPU time."""
    read_descriptor, write_descriptor = os.pipe()
    pid = os.fork()
    if pid == 0:
        apply_limits()
        for stream in sys.stdout, sys.stderr:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        with contextlib.suppress(BaseException):
            response = task.run_task(request, lambda: None)
            assert isinstance(response, dict)
            os.write(write_descriptor, str(response["seconds"]).encode())
        os._exit(0)
    os.close(write_descriptor)
    with open(read_descriptor, "rb") as pipe:
        adapter_seconds = float(pipe.read() or 0)
    _, _, usage = os.wait4(pid, 0)
    return RunCost(usage.ru_utime + usage.ru_stime, adapter_seconds)


def print_engine_costs(engine: Engine, paths: list[Path], max_pages: int) -> None:
    domain_modules = {domain.name: domain.module for domain in pdfprobe_domains() if domain.default}
    setup = EngineSetup(
        module=engine.module,
        file=None,
        arguments=(),
        path=(),
        hidden=(),
        distribution=None,
        extensions={},
        domain_modules=domain_modules,
        warmup_domains=list(domain_modules),
    )
    task = Task(**vars(setup))
    task.warm_up()
    gc.freeze()
    for domain in domain_modules:
        if not hasattr(sys.modules[engine.module], domain):
            continue
        requests = [
            EngineRequest(
                domain=domain,
                input_path=str(path),
                options=Options(max_pages=max_pages),
                max_output=MAX_OUTPUT_BYTES,
                spool_path=None,
            )
            for path in paths
        ]
        costs = [measure_run(task, dataclasses.asdict(request)) for request in requests]
        total_seconds = sum(cost.total_seconds for cost in costs)
        adapter_fraction = sum(cost.adapter_seconds for cost in costs) / total_seconds
        print(
            f"{engine.name:11}{domain:9}{total_seconds:7.2f} s, adapter {adapter_fraction:4.0%}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--max-pages", type=int, default=5)
    arguments = parser.parse_args()
    paths = find_pdfs(arguments.directories)
    gc.disable()
    for engine in pdfprobe_engines():
        # Each engine gets its own process, since a fork's cost grows with the loaded libraries.
        process = multiprocessing.get_context("fork").Process(
            target=print_engine_costs, args=(engine, paths, arguments.max_pages)
        )
        process.start()
        process.join()


if __name__ == "__main__":
    main()
