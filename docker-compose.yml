# The whole stack on one machine. docs/operations.md says how to feed it.
# Nothing in it asks for a password, so every port is published on loopback only.
name: newsrank

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # It rotates the logs.

x-patience: &patience
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 5m

x-settings: &settings
  NEWSRANK_KAFKA: kafka:19092
  NEWSRANK_ELASTICSEARCH: http://elasticsearch:9200
  NEWSRANK_PREFIX: news # Kibana's data views name the indices.
  NEWSRANK_PORT: 8000

x-newsrank: &newsrank
  <<: *service
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  tmpfs: [/tmp]
  volumes:
    - home:/home/newsrank # What the feeds have given, and the models that are fetched on first use.
    - ${STACK_FILES:-./samples}:/files:ro
  working_dir: /files
  env_file:
    - path: .env
      required: false
  environment: *settings
  stop_grace_period: 30s # Longer than shutdown_timeout.

x-ready: &ready
  <<: *patience
  test: [CMD, python, -c, "import urllib.request as http; http.urlopen('http://127.0.0.1:8000/readyz')"]

services:
  kafka:
    <<: *service
    image: apache/kafka:4.4.0
    environment:
      CLUSTER_ID: bmV3c3JhbmstY29tcG9zZQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: STACK://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: STACK://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: STACK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false" # The workers create them, each with its own settings.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:9092:9092"]
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      <<: *patience
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, kafka:19092, --list]
      interval: 30s # Each check starts a JVM.
      timeout: 30s

  elasticsearch:
    <<: *service
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: [elasticsearch:/usr/share/elasticsearch/data]
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]

  rank:
    <<: *newsrank
    command: [worker, --role, rank]
    depends_on:
      kafka: {condition: service_healthy}
    healthcheck: *ready

  index:
    <<: *newsrank
    command: [worker, --role, index]
    environment:
      <<: *settings
      NEWSRANK_WATCHLIST: ${NEWSRANK_WATCHLIST-/samples/watchlist.csv}
    depends_on:
      kafka: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}
    healthcheck: *ready

  page:
    <<: *newsrank
    command: [serve]
    environment:
      <<: *settings
      NEWSRANK_PAGE_WRITES: "true" # Its port is published on loopback only.
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      index: {condition: service_healthy}
    healthcheck: *ready

  # docker compose run --rm publish [INPUT...]
  publish:
    <<: *newsrank
    profiles: [publish]
    pull_policy: build # `up --build` passes over a service with a profile.
    restart: "no"
    entrypoint: [newsrank, publish]
    command: [/samples/articles.jsonl]
    depends_on:
      kafka: {condition: service_healthy}

  # It has no profile, or `up --build` would leave it on old code and `down` would leave it running.
  feeds:
    <<: *newsrank
    entrypoint:
      - sh
      - -c
      - while [ "$$2" = feeds.opml ] && [ ! -e feeds.opml ]; do sleep 2; done; exec newsrank "$$@"
      - wait-for-the-list
    command: [publish, "${STACK_FEEDS:-feeds.opml}"]
    depends_on:
      kafka: {condition: service_healthy}

  kibana:
    <<: *service
    image: &kibana docker.elastic.co/kibana/kibana:8.19.21
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      TELEMETRY_OPTIN: "false"
    ports: ["127.0.0.1:5601:5601"]
    depends_on:
      elasticsearch: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, -o, /dev/null, http://127.0.0.1:5601/api/status]

  kibana-objects:
    image: *kibana
    entrypoint: [sh, /objects/import.sh]
    command: [http://kibana:5601]
    volumes: [./deploy/kibana:/objects:ro]
    depends_on:
      kibana: {condition: service_healthy}

  prometheus:
    <<: *service
    image: prom/prometheus:v3.13.2
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *patience
      test: [CMD, wget, -qO-, http://127.0.0.1:9090/-/ready]

  grafana:
    <<: *service
    image: grafana/grafana:12.4.11
    environment:
      # Anyone may look and nobody can sign in, so there is no admin:admin.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/newsrank.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, wget, -qO-, http://127.0.0.1:3000/api/health]

volumes:
  elasticsearch:
  grafana:
  home:
  kafka:
  prometheus:
