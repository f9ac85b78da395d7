# Copy env.example to .env, fill it in, then in this folder: docker compose up -d
name: quoth

services:
  quoth:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    ports:
      - "127.0.0.1:7468:7468" # this machine only: put a TLS proxy in front
    environment:
      QUOTH_DATABASE: postgresql://quoth@postgres/quoth
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      QUOTH_PUBLIC_URL: ${QUOTH_PUBLIC_URL:-}
      QUOTH_GITHUB_CLIENT_ID: ${QUOTH_GITHUB_CLIENT_ID:-}
      QUOTH_GITHUB_CLIENT_SECRET: ${QUOTH_GITHUB_CLIENT_SECRET:-}
      FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16 # the proxy, through Docker
    volumes:
      - quoth:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: quoth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, which is closed while the image sets the database up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "quoth"]
      interval: 3s
      retries: 20

volumes:
  quoth:
  postgres:
