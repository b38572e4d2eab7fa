"""Reading the default branch for the files that suggest a recipe."""

from reviewhub.core.adapters.errors import ForgeError, NotFound
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import PendingJob, Repository
from reviewhub.recipes.actions.proposals import record_proposals
from reviewhub.recipes.domain.proposals import propose


def propose_recipes(job: PendingJob, repository: Repository) -> None:
    """A failure is shown and not retried: an admin is watching, and can ask again."""
    try:
        with forge_of(repository.connection) as forge:
            sha = forge.branch_head(repository.ref, repository.default_branch)

            def read(path: str) -> str | None:
                content = forge.file(repository.ref, sha, path)
                return content.text if content else None

            proposed = propose(read)
    except NotFound:
        failure = f"The forge shows no branch {repository.default_branch}."
        record_proposals(repository=repository, failure=failure)
    except ForgeError as error:
        record_proposals(repository=repository, failure=str(error))
    else:
        record_proposals(repository=repository, proposed=proposed)
