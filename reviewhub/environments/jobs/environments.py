"""Reading a pull's deployments."""

from reviewhub.core.adapters.errors import ForgeRefused
from reviewhub.environments.actions.deployments import record_deployments
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import Repository, Work


def read_deployments(job: Work, repository: Repository) -> None:
    pull = repository.pulls.get(pk=int(job.key))
    if not pull.is_open:
        return
    # Some hosts deploy the forge's test merge of the head.
    shas = filter(None, (pull.head_sha, pull.merge_sha))
    with forge_of(repository.connection) as forge:
        try:
            found = [each for sha in shas for each in forge.deployments(repository.ref, sha)]
        except ForgeRefused:
            # The permission is optional, and the repository's settings say that it is missing.
            return
    if found:
        record_deployments(pull=pull, found=found)
