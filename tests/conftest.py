import gc

# The default collects after every 700 new objects, and each query makes thousands.
gc.set_threshold(50_000, 20, 20)

pytest_plugins = [
    "tests.markers",
    "tests.databases",
    "tests.services",
    "tests.forges.fixtures",
    "tests.runner.podman",
    "tests.runner.browser_image",
    "tests.stories.fixtures",
    "tests.stories.api_callers",
]
