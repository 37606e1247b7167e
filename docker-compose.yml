# What make cluster runs, in containers. Kafka and HBase are started by the same launcher, from
# the same files in e2e/cluster/config. Only the Egress is published, and only on loopback.
#
#   docker compose up --build
#   docker compose exec egress weft token create --app default --scope read,write,delete,admin
name: weft

x-weft: &weft
  build: { context: ., target: weft }
  volumes: ["weft:/data"]

x-daemon: &daemon
  <<: *weft
  depends_on:
    init: { condition: service_completed_successfully }
  restart: unless-stopped
  stop_grace_period: 70s
  healthcheck:
    test: ["CMD", "wget", "-q", "-O", "-", "http://127.0.0.1:8080/ready?serving"]
    interval: 5s

x-server: &server
  build: { context: ., target: servers }
  restart: unless-stopped
  stop_grace_period: 50s

services:
  kafka:
    <<: *server
    command: ["-host", "kafka", "kafka"]
    hostname: kafka
    volumes: ["kafka:/data"]
  hbase:
    <<: *server
    command: ["-host", "hbase", "hbase"]
    hostname: hbase
    volumes: ["hbase:/data"]
  init:
    <<: *weft
    command: ["init", "--kafka", "kafka:19092", "--zookeeper", "hbase:12181", "--connect-timeout", "5m"]
    depends_on: [kafka, hbase]
  ingress:
    <<: *daemon
    command: ["ingress"]
  directory:
    <<: *daemon
    command: ["directory"]
  store:
    <<: *daemon
    command: ["store"]
  egress:
    <<: *daemon
    command: ["egress"]
    ports: ["127.0.0.1:8080:8080"]

volumes:
  weft:
  kafka:
  hbase:
