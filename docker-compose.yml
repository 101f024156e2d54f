# Gaitway on one Linux server. docs/operations.md has the recipe, and says what goes into .env.
name: gaitway

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-settings: &settings
  GAITWAY_DATABASE_URL: postgresql://gaitway:${POSTGRES_PASSWORD:?set it in .env}@postgres/gaitway
  GAITWAY_REDIS_URL: redis://default:${REDIS_PASSWORD:?set it in .env}@valkey
  GAITWAY_CORS_ORIGINS: ${GAITWAY_CORS_ORIGINS:-}
  GAITWAY_LOG_LEVEL: ${GAITWAY_LOG_LEVEL:-info}

# The health check is the image's own.
x-service: &service
  <<: *confined
  build:
    context: .
    dockerfile: deploy/Dockerfile
    target: gaitway
  environment: *settings
  tmpfs: [/tmp]
  networks: [front, stores]
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}
    valkey: {condition: service_healthy}

services:
  proxy:
    <<: *confined
    build:
      context: .
      dockerfile: deploy/Dockerfile
      target: proxy
    # Caddy's program is marked with this capability, and does not start without it.
    cap_add: [NET_BIND_SERVICE]
    environment:
      GAITWAY_HOST: ${GAITWAY_HOST:?set it in .env to the server's name or address}
      GAITWAY_TLS: ${GAITWAY_TLS:-internal}
      GAITWAY_CORS_ORIGINS: ${GAITWAY_CORS_ORIGINS:-}
    ports: ["${GAITWAY_HTTPS_PORT:-443}:8443"]
    volumes:
      - proxy:/data
      - ./deploy/certificates:/certificates:ro
    networks: [front]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8443"]
      interval: 10s

  gallery:
    <<: *service
    command: [serve, gallery, --host, 0.0.0.0]
    environment:
      <<: *settings
      GAITWAY_ADMIN_KEY: ${GAITWAY_ADMIN_KEY:?set it in .env}

  matching:
    <<: *service
    command: [serve, matching, --host, 0.0.0.0]
    environment:
      <<: *settings
      GAITWAY_MQTT_URL: ${GAITWAY_MQTT_URL:-}

  features:
    <<: *service
    command: [serve, features, --host, 0.0.0.0]
    networks: [stores]

  # `docker compose --profile cameras up` also runs the cameras in cameras.toml.
  cameras:
    <<: *service
    profiles: [cameras]
    command: [capture, --cameras, /cameras.toml]
    # It reads what cameras send, so it gets a camera key and none of the stores' passwords.
    environment:
      GAITWAY_URL: http://matching:8600
      GAITWAY_BUFFER_DIR: /buffer
    # GAITWAY_KEY, and the variables that cameras.toml names.
    env_file: [{path: cameras.env, required: false}]
    volumes:
      - {type: bind, source: ./cameras.toml, target: /cameras.toml, read_only: true}
      - buffer:/buffer
    networks: [front]
    depends_on: [matching]
    # It serves nothing. `GET /cameras` tells each camera's health.
    healthcheck: {disable: true}

  postgres:
    <<: *confined
    image: postgres:17
    user: "999:999"
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: gaitway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    shm_size: 256m
    networks: [stores]
    healthcheck:
      # Over TCP, since the temporary server of the first start answers on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gaitway]
      interval: 5s
      start_period: 60s

  valkey:
    <<: *confined
    image: valkey/valkey:8
    user: valkey
    working_dir: /data
    entrypoint: [sh, /start-valkey.sh, valkey-server]
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - valkey:/data
      - ./deploy/start-valkey.sh:/start-valkey.sh:ro
    networks: [stores]
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$REDIS_PASSWORD" valkey-cli ping | grep -q PONG']
      interval: 5s
      start_period: 60s

networks:
  front:
  stores:
    internal: true

volumes:
  postgres:
  valkey:
  proxy:
  buffer:
