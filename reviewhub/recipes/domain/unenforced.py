"""The limits that neither Docker nor Podman can enforce, however it is set up."""

BUILD_PROCESSES = "The recipe's limit on processes does not hold for a Dockerfile's steps."
IMAGE_PULLS = (
    "The engine itself fetches the images that a Dockerfile names, and what their ONBUILD steps "
    "add, even from a private address."
)
ON_EVERY_ENGINE = (BUILD_PROCESSES, IMAGE_PULLS)
