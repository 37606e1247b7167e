# Two images: weft, the default, and servers, which runs the single-node Kafka or HBase of make cluster.

FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -o /out/ ./cmd/weft ./e2e/cmd/cluster

FROM maven:3.9-eclipse-temurin-17 AS servers
COPY --from=build /out/cluster /usr/local/bin/
RUN cluster jars && rm -rf /root/.m2/repository
ENTRYPOINT ["cluster", "-dir", "/data", "-bind", "0.0.0.0"]

FROM alpine:3.22 AS weft
RUN adduser -D -u 10001 weft && install -d -o weft -m 0700 /data
COPY --from=build /out/weft /usr/local/bin/
USER weft
ENV WEFT_DIR=/data WEFT_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["weft"]
CMD ["standalone"]
