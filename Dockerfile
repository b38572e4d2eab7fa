ARG BASE=python:3.11-slim
FROM $BASE
# httpx and requests would otherwise use their own lists of authorities, not the system's.
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore REVIEWHUB_DATA_DIR=/data \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    REQUESTS_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt
WORKDIR /source
# More of Debian's packages, such as the Docker client for a runner.
ARG PACKAGES=

# Private authorities join the public ones before any download, which may need them too.
COPY certificates certificates
RUN for file in certificates/*; do \
        [ -e "$file" ] || continue; \
        grep -q "BEGIN CERTIFICATE" "$file" || { echo "$file is not a PEM certificate." >&2; exit 1; }; \
        install -m 644 "$file" "/usr/local/share/ca-certificates/${file##*/}.crt"; \
    done \
    && update-ca-certificates \
    && apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends git $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data reviewhub \
    && install -d -o reviewhub -m 700 /data

# Pinned packages first, so that a change to the code reuses this layer.
COPY requirements/run.txt requirements/
RUN pip install --no-deps -r requirements/run.txt
# .dockerignore lists what this copies.
COPY . .
RUN pip install --no-deps .

USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["reviewhub", "serve", "--host", "0.0.0.0"]
