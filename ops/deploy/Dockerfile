# From the repository's root: docker build -f ops/deploy/Dockerfile -t newsreel .
FROM python:3.13-slim AS build
COPY . /src
RUN python -m venv /opt/newsreel && /opt/newsreel/bin/pip install --no-cache-dir /src

FROM python:3.13-slim
# PostgreSQL's initdb needs a user that has a name, so choose the id here rather than with --user.
ARG UID=1000
RUN useradd --uid "$UID" --user-group --home-dir /data --no-create-home newsreel \
 && install --directory --owner newsreel --group newsreel --mode 700 /data
COPY --from=build /opt/newsreel /opt/newsreel

# The kernels are compiled for the processor that they run on, so their cache is in the volume.
ENV PATH=/opt/newsreel/bin:$PATH \
    NEWSREEL_HOME=/data \
    NEWSREEL_WEB_LISTEN=0.0.0.0:8119 \
    NUMBA_CACHE_DIR=/data/cache
USER $UID
WORKDIR /data
VOLUME /data
EXPOSE 8119
HEALTHCHECK --interval=30s --timeout=15s --start-period=5m CMD ["python", "-c", "import http.client, os; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['NEWSREEL_WEB_LISTEN'].split(':')[-1])); \
server.request('GET', '/healthz'); raise SystemExit(server.getresponse().status != 200)"]
ENTRYPOINT ["newsreel"]
CMD ["run"]
