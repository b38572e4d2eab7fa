"""Filing and listing issues through every adapter, on real Gitea and on each fake."""

from contextlib import closing
from datetime import timedelta

import pytest

from reviewhub.config import clock
from reviewhub.core.adapters.errors import ForgeRefused, NotFound
from reviewhub.core.domain.forge_facts import TicketFacts
from tests.forges.adapters import open_adapter


@pytest.mark.parametrize(
    "name",
    ["forge", pytest.param("gitea", marks=pytest.mark.slow), "github", "github_app", "gitlab"],
)
def test_an_issue_is_filed_and_listed_until_issues_are_switched_off(request, name):
    driver, hour = request.getfixturevalue(name), timedelta(hours=1)
    driver.open_pull()
    sent = TicketFacts("é" * 200, "At ten mugs\n\n<!-- reviewhub:finding 1 -->")

    with closing(open_adapter(driver)) as adapter:
        assert adapter.repository(driver.repository_id).has_issues
        number = adapter.create_issue(driver.ref, sent.title, sent.body)
        assert adapter.issues(driver.ref, since=clock.now() - hour) == {number: sent}
        assert adapter.issues(driver.ref, since=clock.now() + hour) == {}

        driver.switch_issues_off()
        assert not adapter.repository(driver.repository_id).has_issues
        with pytest.raises((ForgeRefused, NotFound)):
            adapter.create_issue(driver.ref, "Again", "")
