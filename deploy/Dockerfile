# Built from the repository's root. The targets are `proxy` and, by default, `gaitway`.

FROM caddy:2.11 AS proxy
COPY deploy/Caddyfile /etc/caddy/Caddyfile
# A new volume takes its owner from the folder that it is mounted on.
RUN chown -R 10001:10001 /data /config
USER 10001:10001
EXPOSE 8443

FROM python:3.11-slim AS build
RUN python -m venv /opt/gaitway
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY shared shared
COPY services services
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/gaitway/bin/pip install --constraint constraints.txt .
# The servers may have no network, so the image holds the model that finds people in video.
RUN GAITWAY_MODELS=/opt/gaitway/models /opt/gaitway/bin/gaitway models \
    && chmod -R a+rX /opt/gaitway/models

FROM python:3.11-slim AS gaitway
RUN useradd --uid 10001 --user-group --home-dir /tmp gaitway \
    && install -d -m 700 -o gaitway -g gaitway /buffer
COPY --from=build /opt/gaitway /opt/gaitway
# Only /tmp need be writable: it takes large uploads and compiled kernels.
ENV PATH=/opt/gaitway/bin:$PATH NUMBA_CACHE_DIR=/tmp/numba PYTHONUNBUFFERED=1 \
    GAITWAY_MODELS=/opt/gaitway/models
USER 10001:10001
WORKDIR /tmp
EXPOSE 8600
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8600); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["gaitway"]
CMD ["--help"]
