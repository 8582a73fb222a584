# From the top of the repository: docker build -f deploy/Dockerfile -t overanim .
FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/common.sh scripts/
RUN bash -c 'source scripts/common.sh && need "${BUILD_PACKAGES[@]}"'
COPY . .
RUN ./run dist deb

FROM debian:12-slim
# The certificates are for a tls:// NATS server, and for the CLI's --tls.
RUN --mount=from=build,source=/src/build/dist,target=/dist apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /dist/overanim_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER 65532:65532
# A published port reaches only a daemon that listens beyond the container's loopback. That needs a key for
# tokens, or --insecure.
ENV OVERANIM_LISTEN=0.0.0.0:7450 OVERANIM_HTTP=0.0.0.0:7451
EXPOSE 7450 7451
# It needs no token. With TLS, replace it.
HEALTHCHECK --interval=10s --timeout=5s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/7451 && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q ' 200 ' <&3"]
ENTRYPOINT ["overanimd"]
