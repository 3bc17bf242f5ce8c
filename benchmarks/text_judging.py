"""The text judge as a function of two strings."""

from inputs import make_answer

from pdfprobe.core.plugins.case import Case
from pdfprobe.probes.text.judge import judge


def find_failing_kinds(left: str, right: str) -> set[str]:
    answers = (
        make_answer("left", left.encode("utf-8", "surrogatepass")),
        make_answer("right", right.encode("utf-8", "surrogatepass")),
    )
    return {judged.finding.kind for judged in judge(Case(answers)) if not judged.finding.passes}
