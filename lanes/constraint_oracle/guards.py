"""The guard that a proof which used the gold setup is never served."""

from collections.abc import Iterator

from lanes.constraint_oracle.off_serving import produce_off_serving
from lanes.constraint_oracle.setups import Case, gold_setup_problem
from sealane.verified import OFF_SERVING_OBLIGATION, SERVING_OBLIGATION, evaluate_verification

SAMPLE_SIZE = 10  # for guards that test the code, and only use the split as a source of inputs


def gold_backed_proofs_stay_off_serving(split: str, cases: list[Case]) -> Iterator[str]:
    usable = (case for case in cases[:SAMPLE_SIZE] if case.get("setup") and not gold_setup_problem(case))
    for case in usable:
        attempt = produce_off_serving(case["input"], case["setup"])
        if not evaluate_verification(attempt.proof, SERVING_OBLIGATION).failed_obligations:
            yield f"case {case.get('id')}: a proof that used the gold setup meets the serving obligation"
        failed = evaluate_verification(attempt.proof, OFF_SERVING_OBLIGATION).failed_obligations
        if attempt.answer is not None and failed:
            yield f"case {case.get('id')}: the off-serving proof fails {', '.join(failed)}"
