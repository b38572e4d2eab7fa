import psycopg
from redis import Redis

from tests.installation import wait_until

ENQUEUE_UNANNOUNCED = (
    "from reviewhub.models import PendingJob; PendingJob.objects.create(kind='unknown', key='1')"
)
UNTRIED = (
    "from reviewhub.models import PendingJob\n"
    "print(PendingJob.objects.filter(kind='unknown', failures=0).count())"
)
SWEEP = "from reviewhub.system.jobs.tasks import sweep; sweep()"
ANNOUNCE = "from reviewhub.config.wake import announce; announce(1); print('returned')"


def queued(hub):
    with Redis.from_url(hub.env["REVIEWHUB_REDIS_URL"]) as redis:
        return redis.llen("reviewhub.work")


def lasting_connections(hub):
    with psycopg.connect(hub.env["REVIEWHUB_DATABASE_URL"]) as database:
        return database.execute(
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
            " AND backend_type = 'client backend' AND backend_start < now() - interval '2 s'"
        ).fetchall()


def test_the_server_finds_work_that_another_process_left(install):
    hub = install()
    hub.serve()

    hub.python(ENQUEUE_UNANNOUNCED)

    assert wait_until(lambda: hub.python(UNTRIED) == "0", "the row to be tried")


def test_workers_wait_for_the_migration_then_find_unannounced_work(install):
    hub = install(postgres=True, migrated=False)
    worker = hub.worker()
    hub.beat()
    wait_until(lambda: "Waiting for" in hub.log(worker), "the worker to wait")

    hub.run("sync")
    hub.python(ENQUEUE_UNANNOUNCED)

    wait_until(lambda: hub.python(UNTRIED) == "0", "the row to be tried")
    wait_until(lambda: lasting_connections(hub), "a connection that outlives its task")
    worker.terminate()
    assert worker.wait(30) == 0


def test_a_waiting_row_is_queued_once_however_often_the_sweep_runs(install):
    hub = install(postgres=True)
    hub.serve()

    hub.python("; ".join([ENQUEUE_UNANNOUNCED, SWEEP, SWEEP, SWEEP]))

    assert queued(hub) == 1
    assert hub.python(UNTRIED) == "1", "with Redis set, the server runs no work itself"


def test_a_row_whose_message_died_with_a_worker_is_queued_by_the_next_sweep(install):
    hub = install(postgres=True)
    migrate = "from reviewhub.server.database import migrate; migrate()"
    fetch_and_die = "from reviewhub.config import broker; broker._redis().rpop('reviewhub.work')"

    hub.python("; ".join([migrate, ENQUEUE_UNANNOUNCED, SWEEP, fetch_and_die, SWEEP]))

    assert queued(hub) == 1


def test_work_is_announced_to_redis_and_a_dead_redis_fails_nothing(install):
    hub = install(postgres=True)

    hub.python(ANNOUNCE)
    assert queued(hub) == 1

    hub.redis.kill()
    hub.redis.wait()
    assert hub.python(ANNOUNCE) == "returned"
