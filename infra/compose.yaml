# OpenSearch for development and tests, for people with Docker. It has no sign-in: keep it on loopback.
#
#   docker compose -f infra/compose.yaml up --wait
#   MINDCAIRN_TEST_OPENSEARCH=http://127.0.0.1:9200 make test
name: mindcairn

services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    ports:
      - "127.0.0.1:${OPENSEARCH_PORT:-9200}:9200"
    environment:
      discovery.type: single-node
      # Else a nearly full disk makes every index read-only.
      cluster.routing.allocation.disk.threshold_enabled: "false"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    healthcheck:
      test: curl --silent --fail 'http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=1s'
      interval: 3s
      retries: 60
