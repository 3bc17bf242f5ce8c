"""The main process's end of an engine worker."""

from collections.abc import Mapping, Sequence

from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.isolation.engine_messages import ENGINE_TASK, EngineSetup
from pdfprobe.core.isolation.process_pool import ProcessPool
from pdfprobe.core.isolation.supervisor import ForkServerSupervisor


def get_engine_supervisor(
    pool: ProcessPool,
    adapter: AdapterSpec,
    *,
    hash_seed: int = 1,
    domain_modules: Mapping[str, str] | None = None,
    warmup_domains: Sequence[str] = (),
) -> ForkServerSupervisor:
    """Return the fork server for `adapter`. All labels of one adapter share it."""
    setup = EngineSetup(
        module=adapter.module,
        file=adapter.file,
        arguments=adapter.arguments,
        path=adapter.path,
        hidden=adapter.hidden,
        distribution=adapter.distribution,
        extensions=dict(adapter.extensions),
        domain_modules=domain_modules or {},
        warmup_domains=warmup_domains,
    )
    return pool.get_supervisor(ENGINE_TASK, vars(setup), hash_seed)
