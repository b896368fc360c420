FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN pip install --no-cache-dir --constraint constraints.txt ".[server]"

WORKDIR /
USER 65534
ENV BIASLY_HOST=0.0.0.0 BIASLY_PORT=8000
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as r; p = os.environ['BIASLY_PORT']; r.urlopen(f'http://127.0.0.1:{p if p.isdigit() else 8000}/healthz')"]
ENTRYPOINT ["biasly", "serve"]
