from collections import Counter

from reviewhub.models import Pull, QueueTally

ALIKE = ("repository", "stage", "is_queued", "tier_rank", "tier", "agent")


def assert_queue_is_tallied():
    counted = Counter(Pull.objects.filter(state="open").values_list(*ALIKE))
    tallied = QueueTally.objects.values_list(*ALIKE, "pulls")
    assert sorted(tallied) == sorted((*alike, count) for alike, count in counted.items())
