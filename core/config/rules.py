"""The rules: which differences pass, and each domain's settings."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, get_type_hints

import msgspec
from msgspec import Meta

from pdfprobe.core.comparison.fields import FieldRule
from pdfprobe.core.comparison.json_pointer import JsonPointer
from pdfprobe.core.config.rules_validation import (
    RulesSource,
    convert_rules,
    read_rules,
    reject_unknown_names,
)
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Record, RulesUsed
from pdfprobe.core.plugins.domain_spec import DomainSpec
from pdfprobe.core.serialization import hash_json

CORE_KINDS = ("changed", "page_count")
"""The kinds of finding that every domain can have."""


class CommonRules(Record, frozen=True):
    """The top-level keys that the rules of every command have. A subclass adds more."""

    OMITTED_IF_DEFAULT: ClassVar[tuple[str, ...]] = ()
    """JSON Pointers to keys that a report omits at their default, which keeps the rules' hash."""

    fields: Annotated[tuple[FieldRule, ...], Meta(max_length=128)] = ()
    details: Annotated[int, Meta(ge=0, le=10_000)] = 128


class _KindLists(Record, frozen=True):
    """The keys that every domain's table has."""

    allow: tuple[str, ...] = ()
    fail: tuple[str, ...] = ()


_KIND_LIST_KEYS = _KindLists.__struct_fields__


@dataclasses.dataclass(frozen=True)
class Rules:
    """A validated rules file."""

    top_level: CommonRules
    _encoded_tables: Mapping[str, bytes]
    """The domain tables that the file has, as JSON, so that no caller can modify them."""
    _domains: Mapping[str, DomainSpec] = dataclasses.field(compare=False, repr=False)

    def get_table(self, domain: str) -> dict[str, Any]:
        """Return the `allow`, `fail` and settings of `domain`, with the defaults filled in."""
        encoded = self._encoded_tables.get(domain) or _encode_table(
            {}, self._domains[domain], "rules"
        )
        table: dict[str, Any] = msgspec.json.decode(encoded)
        return table

    def get_record(self, domains: Iterable[str], exact: bool) -> RulesUsed:
        """Return the rules as a report records them for a run of `domains`."""
        values = msgspec.json.decode(msgspec.json.encode(self.top_level))
        defaults = msgspec.json.decode(msgspec.json.encode(type(self.top_level)()))
        for pointer in map(JsonPointer.from_string, self.top_level.OMITTED_IF_DEFAULT):
            if pointer.get_value(values) == pointer.get_value(defaults):
                *parent_keys, key = pointer.keys
                del JsonPointer(parent_keys).get_value(values)[key]
        values |= {domain: self.get_table(domain) for domain in sorted(domains)}
        return RulesUsed(hash_json(values), exact, values)


def load_rules(
    source: RulesSource, domains: Mapping[str, DomainSpec], top_level_type: type[CommonRules]
) -> Rules:
    """Read and validate rules. Only the `domains` that have a table in `source` are loaded."""
    table, source_name = read_rules(source)
    top_level_keys = top_level_type.__struct_fields__
    reject_unknown_names("key", table, [*top_level_keys, *domains], source_name)
    top_level_table = {key: table.pop(key) for key in top_level_keys if key in table}
    top_level = convert_rules(top_level_table, top_level_type, source_name)
    encoded_tables = {
        domain: _encode_table(domain_table, domains[domain], source_name)
        for domain, domain_table in table.items()
    }
    return Rules(top_level, encoded_tables, domains)


def build_settings(domain: DomainSpec, table: Mapping[str, Any]) -> Any:
    """Convert a `Rules.get_table` result to the domain's `Settings`; None if it has none."""
    if domain.settings_type is None:
        return None
    return msgspec.convert(_select_settings(table), domain.settings_type)


def build_rules_schema(
    domains: Mapping[str, DomainSpec], top_level_type: type[CommonRules]
) -> dict[str, Any]:
    """Return the JSON Schema of a rules file for `domains`."""
    fields: list[tuple[str, Any, Any]] = [
        ("schema", str, msgspec.field(default="", name="$schema"))
    ]
    for index, name in enumerate(sorted(domains)):
        table_type = _define_table_type(domains[name])
        default = msgspec.field(default_factory=table_type, name=name)
        fields.append((f"domain{index}", table_type, default))
    rules_type = msgspec.defstruct("Rules", fields, bases=(top_level_type,), frozen=True)
    return msgspec.json.schema(rules_type)


def _define_table_type(domain: DomainSpec) -> type:
    kinds = _list_kinds(domain)
    kind_type: Any = Literal[tuple(kinds)] if kinds else str
    fields: list[tuple[str, Any, Any]] = [
        (key, tuple[kind_type, ...], ()) for key in _KIND_LIST_KEYS
    ]
    if domain.settings_type:
        hints = get_type_hints(domain.settings_type, include_extras=True)
        defaults = domain.settings_type()
        fields += [(key, hints[key], getattr(defaults, key)) for key in _list_setting_keys(domain)]
    return msgspec.defstruct(f"{domain.name}_rules", fields, bases=(Record,), frozen=True)


def _encode_table(table: object, domain: DomainSpec, source: str) -> bytes:
    """Validate the table of `domain`, fill in its defaults, and encode it as JSON."""
    name = domain.name
    if not isinstance(table, dict):
        raise UsageError(f"{source}: `{name}` must be a table")
    reject_unknown_names(
        "key", table, [*_KIND_LIST_KEYS, *_list_setting_keys(domain)], source, name
    )

    kind_table = {key: table[key] for key in _KIND_LIST_KEYS if key in table}
    kind_lists = convert_rules(kind_table, _KindLists, source, name)
    allow, fail = set(kind_lists.allow), set(kind_lists.fail)
    values: dict[str, Any] = {"allow": sorted(allow), "fail": sorted(fail)}
    if known_kinds := _list_kinds(domain):
        for key, kinds in values.items():
            reject_unknown_names("kind", kinds, known_kinds, source, f"{name}.{key}")
    if conflicts := allow & fail:
        raise UsageError(
            f"{source}: {min(conflicts)!r} is in both `{name}.allow` and `{name}.fail`"
        )

    if domain.settings_type:
        settings: Any = convert_rules(_select_settings(table), domain.settings_type, source, name)
        # The second conversion coerces the defaults too, so that a float default is 1.0, not 1.
        settings = msgspec.convert(dataclasses.asdict(settings), domain.settings_type)
        values |= msgspec.to_builtins(dataclasses.asdict(settings), order="deterministic")
    return msgspec.json.encode(values)


def _list_setting_keys(domain: DomainSpec) -> list[str]:
    if domain.settings_type is None:
        return []
    return [field.name for field in dataclasses.fields(domain.settings_type)]


def _list_kinds(domain: DomainSpec) -> list[str]:
    """Return the kinds that rules may name, or an empty list if the domain declares none."""
    return [] if domain.kinds is None else sorted({*domain.kinds, *CORE_KINDS})


def _select_settings(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in _KIND_LIST_KEYS}
