# The desktop has no way out, and only the agent has a key. See docs/deploying.md.
#
#   export DESKHAND_TOKEN=$(openssl rand -hex 24) ANTHROPIC_API_KEY=…
#   docker compose up --detach --wait && docker compose logs desktop    # the console's link
#   docker compose run --rm agent run "Work out 7 times 6" --open galculator
#   docker compose up --detach --wait calls                             # flows as a service, on 127.0.0.1:8081
name: deskhand

x-common: &common
  image: deskhand
  pull_policy: never
  read_only: true
  tmpfs: ["/tmp:exec,mode=1777"]
  # Without the second, SELinux keeps the containers out of the mounted folders.
  security_opt: ["no-new-privileges:true", "label=disable"]
  cap_drop: [NET_RAW]

# These have a leg in each network, and must not pass packets from one to the other.
x-on-both-networks: &on-both-networks
  networks: [inside, outside]
  sysctls: { net.ipv4.ip_forward: 0 }
  healthcheck: { disable: true }

# An internal network publishes no port. This passes each connection to the host and port in its command, and nowhere else.
x-relay: &relay
  <<: [*common, *on-both-networks]
  user: "65534:65534"
  cap_drop: [ALL]
  entrypoint:
    - tini
    - --
    - node
    - --eval
    - |
      const [, host, port] = process.argv;
      net.createServer({ noDelay: true }, (client) => {
        const desktop = net.connect({ host, port, noDelay: true });
        stream.pipeline(client, desktop, client, () => {});
      }).listen(port);

services:
  desktop:
    <<: *common
    build: .
    networks: [inside]
    environment:
      DESKHAND_TOKEN: ${DESKHAND_TOKEN:?set it to a long random text, such as that of openssl rand -hex 24}
      DESKHAND_CONSOLE_TOKEN:
    shm_size: 512m
    volumes: ["./files:/files", /host/project]

  console:
    <<: *relay
    ports: ["127.0.0.1:8080:8080"]
    command: [desktop, "8080"]

  # Flows as a service, on a desktop of its own. It runs only for `docker compose up calls`.
  calls:
    <<: *common
    build: .
    profiles: [calls]
    # This way round the relay stops last, and so still carries the answers of a drain.
    depends_on: [calls-port]
    networks: [inside]
    command: [serve, --flows=., --port=8081, --drain-timeout=60s]
    # The time of --drain-timeout, and as much again for the last call and the flows' `after`.
    stop_grace_period: 120s
    restart: unless-stopped
    environment:
      DESKHAND_TOKEN: ${DESKHAND_TOKEN:?}
      DESKHAND_CONSOLE_TOKEN:
      DESKHAND_CALL_TOKEN:
    env_file: [{ path: service.env, required: false }] # The flows' secrets.
    healthcheck:
      test: [CMD, node, /opt/deskhand/dist/cli/health.js, readyz]
      interval: 5s
      timeout: 10s
      start_period: 120s
    shm_size: 512m
    volumes:
      - ./files:/files
      - { type: bind, source: "${FLOWS_DIR:-./examples/service}", target: /host/project }

  calls-port:
    <<: *relay
    profiles: [calls]
    restart: unless-stopped
    ports: ["127.0.0.1:8081:8081"]
    command: [calls, "8081"]

  # It listens on no port, and runs only for `docker compose run`.
  agent:
    <<: [*common, *on-both-networks]
    profiles: [agent]
    command: [--help]
    environment:
      DESKHAND_URL: http://desktop:8080
      DESKHAND_TOKEN: ${DESKHAND_TOKEN:?}
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      ANTHROPIC_WORKSPACE_ID:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      GEMINI_API_KEY:
      GOOGLE_GEMINI_BASE_URL:
      DESKHAND_MODEL_KEY:
      # For --via. See docs/clouds.md.
      AWS_REGION:
      AWS_DEFAULT_REGION:
      AWS_BEARER_TOKEN_BEDROCK:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      ANTHROPIC_BEDROCK_BASE_URL:
      ANTHROPIC_BEDROCK_MANTLE_BASE_URL:
      GOOGLE_CLOUD_PROJECT:
      GOOGLE_CLOUD_LOCATION:
      GOOGLE_OAUTH_ACCESS_TOKEN:
      GOOGLE_VERTEX_BASE_URL:
      ANTHROPIC_VERTEX_PROJECT_ID:
      CLOUD_ML_REGION:
      ANTHROPIC_VERTEX_BASE_URL:
      ANTHROPIC_FOUNDRY_RESOURCE:
      ANTHROPIC_FOUNDRY_BASE_URL:
      ANTHROPIC_FOUNDRY_API_KEY:
      ANTHROPIC_FOUNDRY_AUTH_TOKEN:
      AZURE_OPENAI_ENDPOINT:
      AZURE_OPENAI_API_KEY:
      AZURE_OPENAI_AD_TOKEN:
      HTTPS_PROXY:
      https_proxy:
      HTTP_PROXY:
      http_proxy:
      NO_PROXY:
      no_proxy:
      NODE_EXTRA_CA_CERTS: ${NODE_EXTRA_CA_CERTS:+/host/ca.pem}
    # A mount cannot be left out, so with no certificates any file stands in.
    volumes: [".:/host/project", "${NODE_EXTRA_CA_CERTS:-./compose.yaml}:/host/ca.pem:ro"]

networks:
  inside:
    internal: true
    # Without this the host has an address on the network, and apps can reach its services. It needs Docker 28.
    driver_opts: { com.docker.network.bridge.gateway_mode_ipv4: isolated }
  outside:
