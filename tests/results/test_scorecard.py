"""The scorecard's rows and its conclusion, from reports that are built in memory."""

import io

import pytest
from msgspec import UNSET

from pdfprobe.core.model.report import (
    DomainResult,
    Input,
    Observation,
    Report,
    ReportOptions,
    RulesUsed,
)
from pdfprobe.core.model.scores import Scores
from pdfprobe.reports.markdown import write_markdown
from pdfprobe.reports.scorecard_tables import format_recommendation
from pdfprobe.reports.view_model import ReportView, Table, TableRow
from pdfprobe.results.formats.run import DomainCost, EngineRun, RunInfo, WorkCounts
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.scorecard import MIN_RANKED_DOCUMENTS, ScorecardBuilder

OPTIONS = ReportOptions(repeats=2, dpi=96, max_pages=None)
RULES = RulesUsed("0" * 64, exact=False, values={})
HEADER = Sweep(
    schema="sweep.v1",
    mode="sweep",
    pdfprobe="1",
    options=OPTIONS,
    domains=("text",),
    engines=(),
    scorecard=(),
    rules=RULES,
)
RUN = RunInfo(
    schema="run.v1",
    **dict.fromkeys(["started", "host", "platform", "python", "fonts", "folder"], ""),
    seconds=0,
    paths=(),
    engines=tuple(
        EngineRun(name, name, None, {}, 0, 0, {"text": DomainCost(seconds, pages=1)})
        for name, seconds in [("slow", 2), ("fast", 1)]
    ),
    limits={},
    jobs=1,
    work=WorkCounts(0, 0, 0, 0, 0),
)


def build_rows(recall_percentages, *, reference="expected", are_copies=False):
    """Score a document for each pair of recalls of `slow` and `fast`. None is an error."""
    builder = ScorecardBuilder(HEADER)
    for number, percentages in enumerate(recall_percentages):
        recalls = dict(zip(["slow", "fast"], percentages, strict=True))
        counts = {
            engine: {"recall": (recall, 100), "order": (0, 0)}
            for engine, recall in recalls.items()
            if recall is not None
        }
        observations = tuple(Observation(engine, "ok", "") for engine in recalls)
        result = DomainResult(
            "text", "equivalent", observations, (), 0, scores=Scores(reference, counts)
        )
        document = Input(f"{number}.pdf", f"{0 if are_copies else number:064}", 1)
        builder.add_report(
            Report("differential.v1", document, OPTIONS, (), True, (), (), (), (), (result,), RULES)
        )
    return builder.extend_sweep(HEADER).scorecard


def test_an_error_scores_zero_but_is_left_out_of_the_other_means():
    fast, slow = build_rows([(100, 80), (None, 60)])
    assert (fast.engine, fast.score, fast.recall, fast.order) == ("fast", 0.7, 0.7, UNSET)
    assert (slow.score, slow.recall, slow.errors, slow.documents) == (0.5, 1, 1, 2)
    assert [entry.document for entry in fast.worst] == ["1.pdf", "0.pdf"]
    assert [entry.document for entry in slow.worst] == ["1.pdf"]


@pytest.mark.parametrize(
    ("recalls", "options", "expected_text"),
    [
        ([(100, 90)] * (MIN_RANKED_DOCUMENTS - 1), {}, "too few documents"),
        ([(100, 90)] * 50, {"are_copies": True}, "too few documents"),
        ([(100, 90)] * MIN_RANKED_DOCUMENTS, {}, "Use slow: it leads fast by 0.1 "),
        ([(100, 90)] * 450, {"reference": "consensus"}, "By consensus, which is not proof, use"),
        ([(100, 100)] * 20, {}, "Use fast, the fastest of"),
        ([(100, 70), (72, 100)] * 10, {}, "Use slow, but its lead over fast may be chance"),
        ([(100, 100)] * 999 + [(100, None)], {}, "Use slow, but"),
        ([(0, 0)] * 20, {}, "No engine scores above 0"),
    ],
)
def test_conclusion_claims_only_what_the_bootstrap_supports(recalls, options, expected_text):
    assert expected_text in format_recommendation(build_rows(recalls, **options), RUN)


def test_a_document_name_cannot_end_its_markdown_cell():
    row = TableRow(cells=("a",), worst_documents=(("x|@team`.pdf", "0.5"),))
    table = Table(title="Scorecard", headings=("engine",), rows=(row,), conclusion="Use a.")
    output = io.StringIO()
    write_markdown(
        ReportView(command_name="sweep", passed=True, headline="", tables=(table,)), output
    )
    assert "| a | `` x¦@team`.pdf `` 0.5 |\n" in output.getvalue()
