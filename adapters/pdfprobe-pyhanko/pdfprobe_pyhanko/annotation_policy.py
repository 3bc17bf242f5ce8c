"""pyHanko's default policy, extended to revisions that change only annotations or countersign."""

from pyhanko.pdf_utils.reader import HistoricalResolver
from pyhanko.sign.diff_analysis import (
    DEFAULT_DIFF_POLICY,
    DiffResult,
    ModificationLevel,
    StandardDiffPolicy,
    SuspiciousModification,
)
from pyhanko.sign.fields import FieldMDPSpec, MDPPerm

from pdfprobe_pyhanko.page_changes import have_only_annotations_changed
from pdfprobe_pyhanko.unlisted_signatures import adds_only_invisible_signature


class AnnotationPolicy(StandardDiffPolicy):
    """Reviews the revisions after one signature, in order. Each review needs a new instance."""

    def __init__(self) -> None:
        super().__init__(DEFAULT_DIFF_POLICY.global_rules, DEFAULT_DIFF_POLICY.form_rule)
        self._annotated_revision: HistoricalResolver | None = None

    def apply(
        self,
        old: HistoricalResolver,
        new: HistoricalResolver,
        field_mdp_spec: FieldMDPSpec | None = None,
        doc_mdp: MDPPerm | None = None,
    ) -> DiffResult:
        # The default rules reject every annotation, so they start after the last accepted one.
        base = self._annotated_revision or old
        try:
            return super().apply(base, new, field_mdp_spec, doc_mdp)
        except SuspiciousModification:
            previous = new.reader.get_historical_resolver(new.revision - 1)
            if have_only_annotations_changed(previous, new):
                level = ModificationLevel.ANNOTATIONS
            elif field_mdp_spec is None and adds_only_invisible_signature(previous, new):
                level = ModificationLevel.FORM_FILLING
            else:
                raise
        self._annotated_revision = new
        return DiffResult(level, set())
