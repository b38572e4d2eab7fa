"""The ticket trackers that ReviewHub can read."""

from enum import StrEnum


class TrackerKind(StrEnum):
    JIRA_CLOUD = "jira_cloud"
    JIRA_DATA_CENTER = "jira_data_center"
    LINEAR = "linear"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").title()

    def ticket_url(self, web_url: str, key: str) -> str:
        return f"{web_url}/{'issue' if self is TrackerKind.LINEAR else 'browse'}/{key}"
