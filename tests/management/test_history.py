import pytest
from django.core.management import CommandError

from reviewhub.models import AuditEntry, FileRecord
from tests.clones import SampleRepository

CART = "src/cart.py"


def record():
    return FileRecord.objects.values_list("changes", "fixes", "bugs").get(path=CART)


@pytest.fixture
def seed(run, hub, tmp_path):
    shop = SampleRepository(tmp_path / "shop")
    shop.commit("Start", {"src/basket.py": "total = 1\n"})
    wrong = shop.commit("Fix the total", {"src/basket.py": "total = 2\n"})
    shop.git("mv", "src/basket.py", CART)
    shop.commit("Rename")
    shop.commit(f"Undo\n\nThis reverts commit {wrong}.", {CART: "total = 1\n"})
    return lambda name=None: run(
        "history", shop.path, "--repository", name or hub.repository().path
    )


def test_seeding_twice_counts_once_and_open_pulls_are_scored_again(seed, hub):
    number = hub.ready_pull(files={CART: "total = 3\n"})
    before = hub.pull(number).score

    seed()
    seed()
    hub.work()

    assert record() == (4, 1, 1)
    assert hub.pull(number).score > before
    assert AuditEntry.objects.filter(event="file_record.seeded").count() == 2


def test_an_unknown_repository_is_refused(seed):
    with pytest.raises(CommandError, match="No connected repository"):
        seed("sample/absent")


@pytest.mark.parametrize("ending", ["merge", "close"])
@pytest.mark.slow
def test_catches_count_once_outlive_seeding_and_follow_dismissals(seed, hub, reviewer, ending):
    number = hub.ready_pull(files={CART: "total = 3\n"})
    first, second = reviewer.report(number, "Too high"), reviewer.report(number, "Too low")
    reviewer.report(number, "A remark", severity="note")
    getattr(hub.forge, ending)(number)
    hub.sync()
    assert record()[2] == 1

    seed()
    seed()
    assert record()[2] == 2

    reviewer.resolve(first, "dismissed", "Meant so")
    assert record()[2] == 2
    reviewer.resolve(second, "dismissed", "Meant so")
    seed()
    assert record()[2] == 1
    reviewer.resolve(first, "open")
    assert record()[2] == 2
