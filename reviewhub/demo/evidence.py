"""What the sample's CI and agent send for a few of the open pulls, and the shop's contract."""

from reviewhub.demo import events
from reviewhub.demo.contract_files import FILES, MAIN_SHA, SHIPPING_PATH, SHIPPING_TEST
from reviewhub.demo.shop.features import ShopFeature
from reviewhub.evidence.actions import contract_files, contracts, self_tests, uploads
from reviewhub.evidence.domain.evidence import (
    AnalysisReport,
    Case,
    CaseResult,
    CiReport,
    Level,
    Mutant,
    MutantStatus,
    MutationReport,
    Remark,
    SuiteReport,
)
from reviewhub.evidence.domain.packing import pack
from reviewhub.evidence.domain.pull_evidence import SelfTestResult, Step
from reviewhub.models import Pull, Repository, User

_REFUND_AMOUNT_LINES = (21, 21, 22)
_CATCH_ALL = Remark(
    Level.WARNING, "BLE001", "Every exception is handled alike", "src/payments.py", line=9
)


def register_contract(shop: Repository, lead: User) -> None:
    """Shipping gets a contract. Payments are left as a critical path with none."""
    critical = ["src/payments.py", "src/shipping.py"]
    contracts.set_critical_paths(repository=shop, actor=lead, patterns=critical)
    contract = contracts.draft(
        repository=shop,
        actor=lead,
        name="Free shipping from $50",
        requirement="Shipping is free when the goods come to $50 or more, and $5 below that.",
        guards=["src/shipping.py"],
        file=SHIPPING_PATH,
        tests=[SHIPPING_TEST],
    )
    content = FILES[SHIPPING_PATH]
    contract_files.record_default_head(contract=contract, sha=MAIN_SHA)
    contract_files.record_file(version=shop.file_versions.get(sha=MAIN_SHA), content=content)
    contracts.sign(contract=contract, signer=lead, blob=content.blob)


def send(pull: Pull, feature: ShopFeature | None) -> None:
    """For the pull's head, once its suite has passed."""
    is_fixed = events.has_fix(pull)
    if feature is ShopFeature.REFUNDS:
        survivors = () if is_fixed else _REFUND_AMOUNT_LINES
        suite = _passing("tests.test_refunds", "test_a_teapot", "test_a_repeated_request")
        mutation = _mutation("src/refunds.py", killed=range(4, 11), survived=survivors)
        _upload(pull, {"junit.xml": suite, "refunds.py.meta": mutation})
        _tell_of_self_test(pull, "three mugs" if is_fixed else "a teapot")
    elif feature is ShopFeature.CARD_ERRORS:
        analysis = AnalysisReport(() if is_fixed else (_CATCH_ALL,), has_finished=True)
        _upload(pull, {"analysis.sarif": analysis})
    elif feature is ShopFeature.FREE_SHIPPING:
        reports: dict[str, CiReport] = {
            "junit.xml": _passing("tests.test_shipping", "test_below", "test_at", "test_above"),
            "contracts.xml": _passing("contracts.test_shipping", SHIPPING_TEST),
            "shipping.py.meta": _mutation("src/shipping.py", killed=range(3, 12)),
        }
        _upload(pull, reports)


def _passing(group: str, *names: str) -> SuiteReport:
    return SuiteReport(tuple(Case(group, name, CaseResult.PASSED) for name in names))


def _mutation(path: str, *, killed: range, survived: tuple[int, ...] = ()) -> MutationReport:
    fates = {MutantStatus.KILLED: killed, MutantStatus.SURVIVED: survived}
    return MutationReport.of([Mutant(fate, path, n) for fate in fates for n in fates[fate]])


def _upload(pull: Pull, reports: dict[str, CiReport]) -> None:
    uploads.add_reports(
        repository=pull.repository,
        sha=pull.head_sha,
        shard="",
        reports=[pack(name, report) for name, report in reports.items()],
        sent_by="Sample CI",
    )


def _tell_of_self_test(pull: Pull, refunded: str) -> None:
    self_tests.record_self_test(
        repository=pull.repository,
        sha=pull.head_sha,
        result=SelfTestResult.PASSED,
        summary="I ran the tests and tried a refund in the preview. It works as specified.",
        steps=[
            Step(ran="pytest tests/test_refunds.py", result="passed", output="2 passed"),
            Step(ran=f"Refunded {refunded}, and saw the total drop", result="passed"),
        ],
        links=[],
        sent_by="Sample agent",
    )
