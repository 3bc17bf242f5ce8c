"""The generator of a reproduction script's source code."""

import re
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from pdfprobe.commands.reduce.library_calls import ANSWER_SOURCES, generate_library_calls
from pdfprobe.commands.reduce.target import TrialResult
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.model.report import Finding
from pdfprobe.core.model.sanitization import PASSWORD_PLACEHOLDER, mask_secrets
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.plugins.contract import Setting
from pdfprobe.engines.specs import VersionedSpec, split_label, split_version
from pdfprobe.probes.graph.features import is_graph_feature

_MAIN_SOURCE = """
if __name__ == "__main__":
    for engine_name in sys.argv[1:] or ENGINES:
        try:
            print(f"{engine_name}: {ENGINES[engine_name](PDF_BYTES)!r}", flush=True)
        except Exception:
            traceback.print_exc()
"""
_DESCRIBE_PAGE_TEMPLATE = '''\
def describe_page(pages):
    """Save the page as a PNG file, and summarize the region that differs."""
    from PIL import ImageOps, ImageStat

    page = pages[{page_index}].convert("RGB")
    # Inverting twice makes the area outside the page white.
    region = ImageOps.invert(ImageOps.invert(page).crop({region}))
    checksum = zlib.crc32(region.tobytes())
    image_name = f"{{PDF_PATH.stem}}-{{page.width}}x{{page.height}}-{{checksum:08x}}.png"
    page.save(PDF_PATH.with_name(image_name))
    mean_colour = [round(mean) for mean in ImageStat.Stat(region).mean]
    return f"{{page.size}} pixels, mean colour {{mean_colour}}, saved as {{image_name}}"
'''
# A script imports those of these modules that it uses.
_STDLIB_MODULES = "hashlib", "importlib", "io", "os", "runpy", "sys", "traceback", "types", "zlib"
_DOMAIN_BY_ROUND_TRIP_KIND = {"text": "text", "pixels": "renderer"}


@dataclass(frozen=True, kw_only=True)
class ScriptGenerator:
    """The generator for one finding. A *query* is a domain or a summary field."""

    context: ExecutionContext
    finding: Finding
    trial: TrialResult
    pdf_name: str
    script_name: str

    @property
    def adapters(self) -> list[AdapterSpec]:
        """The engines that the script runs."""
        names = self.trial.observations if self.finding.error else self.finding.engines
        return [adapter for adapter in self.context.config.engines if adapter.name in names]

    @property
    def round_trip_query(self) -> str | None:
        """The query that compares the input with the saved file, for a round-trip finding."""
        finding = self.finding
        if self.trial.domain != "save" or finding.kind == "bytes":
            return None
        if any(self.trial.observations[name].status != "ok" for name in finding.engines):
            return None
        if is_graph_feature(finding.field):
            return "graph"
        return finding.field or _DOMAIN_BY_ROUND_TRIP_KIND.get(finding.kind, "parser")

    def generate_source(self, *, use_library_calls: bool) -> str | None:
        """Return the script, or None if `use_library_calls` needs a call that does not exist."""
        query = self.trial.domain
        if query == "parser" and self.finding.field:
            query = self.finding.field
        body_by_function: dict[str, str | None] = {}

        def generate_call(adapter: AdapterSpec, query: str, argument: str = "pdf") -> str:
            name = re.sub(r"\W", "_", f"run_{get_engine_key(adapter)}_{query}", flags=re.ASCII)
            body = self._generate_body(adapter, query, use_library_calls)
            # Settings that differ only in punctuation give the same name.
            while body_by_function.setdefault(name, body) != body:
                name += "_"
            call = f"{name}({argument})"
            return f"describe_page({call})" if query == "renderer" else call

        entry_by_key = {}
        for adapter in self.adapters:
            expression = generate_call(adapter, query)
            if self.round_trip_query:
                reference = self._get_reference_adapter(adapter, self.round_trip_query)
                input_call = generate_call(reference, self.round_trip_query)
                saved_call = generate_call(reference, self.round_trip_query, expression)
                expression = (
                    f'{{\n        "input": {input_call},\n        "saved": {saved_call},\n    }}'
                )
            elif self.trial.domain == "save":
                expression = f"hashlib.sha256({expression}).hexdigest()"
            key = get_engine_key(adapter)
            entry_by_key[key] = f"    {key!r}: lambda pdf: {expression},\n"

        sections = []
        for name, body in body_by_function.items():
            if body is None:
                return None
            sections.append(f"def {name}(pdf):\n{textwrap.indent(body, '    ')}\n")
        if "renderer" in (query, self.round_trip_query):
            region = self.finding.regions[0] if self.finding.regions else None
            page_index = (self.finding.page or 1) - 1
            sections.append(_DESCRIBE_PAGE_TEMPLATE.format(page_index=page_index, region=region))
        sections.append(f"ENGINES = {{\n{''.join(entry_by_key.values())}}}\n{_MAIN_SOURCE}")
        return self._prepend_header("\n\n".join(sections))

    def _prepend_header(self, body: str) -> str:
        needs_password = self.trial.used_password or any(
            adapter.secrets for adapter in self.adapters
        )
        password = 'os.environ.get("PDFPROBE_PASSWORD")' if needs_password else "None"
        modules = [name for name in _STDLIB_MODULES if re.search(rf"\b{name}\.", body + password)]
        lines = (
            *(f"# {_replace_unprintable(line)}".rstrip() for line in self._iter_comment_lines()),
            *(f"import {module}" for module in modules),
            "from pathlib import Path\n",
            f"PDF_PATH = Path(__file__).with_name({self.pdf_name!r})",
            "PDF_BYTES = PDF_PATH.read_bytes()",
            f"PASSWORD = {password}\n\n",
        )
        return "\n".join([*lines, body])

    def _iter_comment_lines(self) -> Iterator[str]:
        yield f"In {self.pdf_name}, {self.trial.domain}: {self.finding.detail}."
        yield "Run each line twice:" if self.finding.kind == "unstable" else "Run:"
        for adapter in self.adapters:
            command = [*self._build_launcher(adapter), self.script_name, get_engine_key(adapter)]
            yield f"  {shlex.join(command)}"

    def _build_launcher(self, adapter: AdapterSpec) -> list[str]:
        """Return `uv run` with pinned requirements, or `python` if a version is unknown."""
        requirements = self._list_requirements(adapter)
        if self.round_trip_query:
            reference = self._get_reference_adapter(adapter, self.round_trip_query)
            requirements += self._list_requirements(reference)
        if "renderer" in (self.round_trip_query, self.trial.domain):
            requirements.append("pillow")
        launcher = ["uv", "run", "--no-project"]
        for requirement in dict.fromkeys(requirements):
            if not requirement:
                return ["python"]
            launcher += ["--with", requirement]
        return launcher

    def _list_requirements(self, adapter: AdapterSpec) -> list[str | None]:
        if adapter.file and adapter.path:
            from pdfprobe.engines.versions.adapter_header import list_pinned_requirements

            return [*list_pinned_requirements(adapter)]
        return [self._get_requirement(adapter)]

    def _get_requirement(self, adapter: AdapterSpec) -> str | None:
        if versioned_spec := _parse_versioned_spec(adapter):
            _, separator, source = versioned_spec
            if separator == "@":
                return f"{adapter.distribution} @ {source}"
        packages = self.context.tracker.get_packages(adapter.path)
        version = packages.get_version(adapter.distribution or "")
        return f"{adapter.distribution}=={version}" if version else None

    def _get_reference_adapter(self, saving_adapter: AdapterSpec, query: str) -> AdapterSpec:
        """Return the engine that reads the file that `saving_adapter` saved."""
        domain = query if query in ("text", "renderer", "graph") else "parser"
        name = self.trial.reference_names.get((saving_adapter.name, domain))
        config = self.context.config
        for adapter in map(AdapterSpec.strip_settings, config.engines + config.reference_engines):
            if adapter.name == name:
                return adapter
        return saving_adapter

    def _generate_body(
        self, adapter: AdapterSpec, query: str, use_library_calls: bool
    ) -> str | None:
        library = _get_builtin_library(adapter)
        if not use_library_calls or library is None:
            return self._generate_adapter_body(adapter, query)
        dpi = self.context.config.options.dpi
        return generate_library_calls(library, query, dpi, self._get_settings(adapter, query))

    def _get_settings(self, adapter: AdapterSpec, query: str) -> dict[str, Setting]:
        is_field = query == self.finding.field and self.trial.domain in ("parser", "save")
        return self.context.get_settings(adapter, "parser" if is_field else query)

    def _generate_adapter_body(self, adapter: AdapterSpec, query: str) -> str:
        if adapter.file:
            loader = f"types.SimpleNamespace(**runpy.run_path({adapter.file!r}))"
        else:
            module = dict(adapter.extensions).get(query, adapter.module)
            loader = f"importlib.import_module({module!r})"
            if adapter.arguments:
                arguments = (_generate_argument(text, adapter) for text in adapter.arguments)
                loader += f".adapter({', '.join(arguments)})"
        options = asdict(self.context.config.options)
        options |= {"password": "PASSWORD", "settings": self._get_settings(adapter, query)}
        keywords = ", ".join(f"{name}={value}" for name, value in options.items())
        if query == "save":
            statements = (
                "output = io.BytesIO()\n"
                "adapter.save(pdf, options, output)\n"
                "return output.getvalue()"
            )
        elif query == self.finding.field and self.trial.domain in ("parser", "save"):
            statements = f"return adapter.parser(pdf, options).get({query!r})"
        else:
            statements = (
                f"result = getattr(adapter, {query!r})(pdf, options)\n"
                'return result if hasattr(result, "keys") else list(result)'
            )
        return f"adapter = {loader}\noptions = types.SimpleNamespace({keywords})\n{statements}"


def get_engine_key(adapter: AdapterSpec) -> str:
    """Return the key of `adapter` in the script's `ENGINES`.

    Two versions of a library share a key. They differ in the command that runs the script.
    """
    versioned_spec = _parse_versioned_spec(adapter)
    library = versioned_spec.engine_name if versioned_spec else _get_builtin_library(adapter)
    return library + adapter.settings if library else adapter.name


def _generate_argument(argument: str, adapter: AdapterSpec) -> str:
    """Return an expression for a program's `argument` that reads secrets from the environment."""
    parts = mask_secrets(argument, adapter.secrets).split(PASSWORD_PLACEHOLDER)
    return ' + (PASSWORD or "") + '.join(map(repr, parts))


def _parse_versioned_spec(adapter: AdapterSpec) -> VersionedSpec | None:
    _, unlabelled_spec = split_label(adapter.strip_settings().spec)
    return split_version(unlabelled_spec) if adapter.path and not adapter.file else None


def _get_builtin_library(adapter: AdapterSpec) -> str | None:
    """Return the key of `adapter` in `ANSWER_SOURCES`, or None if it has no direct calls."""
    library = (adapter.module or "").removeprefix("pdfprobe.engines.").removesuffix(".adapter")
    return library if library in ANSWER_SOURCES else None


def _replace_unprintable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
