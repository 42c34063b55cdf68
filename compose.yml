# Reads SLACK_BOT_TOKEN, SLACK_APP_TOKEN and POSTGRES_PASSWORD from .env.
x-app: &app
  build: .
  init: true  # or a stop during a migration is ignored
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy

x-database: &database
  DATABASE_URL: postgresql://todo@postgres/todo
  PGPASSWORD: ${POSTGRES_PASSWORD:?Add POSTGRES_PASSWORD to .env}

services:
  bot:
    <<: *app
    environment:
      <<: *database
      SLACK_BOT_TOKEN: ${SLACK_BOT_TOKEN:?Run todo-bot setup}
      SLACK_APP_TOKEN: ${SLACK_APP_TOKEN:?Run todo-bot setup}
      SLACK_API_URL: ${SLACK_API_URL:-}

  mcp:
    <<: *app
    profiles: [mcp]
    command: todo-mcp --http --host 0.0.0.0
    environment: *database
    ports:
      - 127.0.0.1:8765:8765

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: todo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Add POSTGRES_PASSWORD to .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username todo
      interval: 2s
      retries: 30

volumes:
  postgres:
