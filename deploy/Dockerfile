# From the top of the checkout: docker build -f deploy/Dockerfile -t triage .

FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml README.md deploy/constraints.txt ./
COPY triage triage
COPY memory memory
RUN python -m venv /opt/triage && /opt/triage/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --home-dir /var/lib/triage --no-create-home --shell /usr/sbin/nologin triage \
    && install -d -o triage -g triage -m 0700 /var/lib/triage /var/lib/triage/.cache /var/lib/triage/.cache/triage
COPY --from=build /opt/triage /opt/triage
ENV PATH=/opt/triage/bin:$PATH TRIAGE_HOME=/var/lib/triage TRIAGE_CACHE=/var/lib/triage/.cache/triage
USER 10001:10001
WORKDIR /var/lib/triage
VOLUME /var/lib/triage
EXPOSE 8725
# A first run waits up to five minutes for the encoder.
HEALTHCHECK --interval=30s --timeout=10s --start-period=6m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8725/healthz', timeout=8)"]
ENTRYPOINT ["triage"]
CMD ["run"]
