# From the repository's root: docker build -f deploy/Dockerfile -t quoth .
FROM python:3.13-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[server]" \
    && useradd --system --uid 10001 --home-dir /data quoth \
    && install -d -o quoth -m 700 /data

# The settings, the embedding models and, unless QUOTH_DATABASE is set, the store.
ENV QUOTH_HOME=/data/home XDG_CACHE_HOME=/data/cache
VOLUME /data
USER quoth
EXPOSE 7468
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7468/health', timeout=10)"]
CMD ["quoth", "serve", "--host", "0.0.0.0", "--port", "7468"]
