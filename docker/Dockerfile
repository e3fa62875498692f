# With CUDA:  docker build -f docker/Dockerfile -t julesz .
# CPU only:   the same, with --build-arg BUILD_IMAGE=debian:12-slim --build-arg RUN_IMAGE=debian:12-slim
# To use it:  docker run --rm --gpus all --user "$(id -u):$(id -g)" -v "$PWD:/data" julesz synth photo.png -o tile.png
# The two images must be the same release of Debian or Ubuntu.
ARG BUILD_IMAGE=nvidia/cuda:13.0.0-devel-ubuntu24.04
ARG RUN_IMAGE=nvidia/cuda:13.0.0-base-ubuntu24.04

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages
COPY . .
RUN scripts/build all -DJULESZ_TESTS=OFF
# The libraries' packages are named differently in each release, so ask which ones the programs use.
RUN objdump -p build/release/bin/* | awk '$1 == "NEEDED" && $2 !~ /^(libcu|ld-)/ {print "*-linux-gnu/" $2}' \
    | xargs dpkg-query --search | grep -v '^diversion' | cut -d: -f1 | sort -u >/run-packages.txt

FROM ${RUN_IMAGE}
COPY --from=build /run-packages.txt /
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive xargs apt-get install --yes --no-install-recommends </run-packages.txt \
    && rm -rf /var/lib/apt/lists/* /run-packages.txt \
    && useradd julesz \
    && install --directory --owner julesz /data
COPY --from=build /source/build/release/bin/ /usr/local/bin/
USER julesz
WORKDIR /data
ENTRYPOINT ["julesz"]
CMD ["--help"]
