# With CUDA:  docker build -f docker/Dockerfile -t julesz .
# CPU only:   the same, with --build-arg BUILD_IMAGE=debian:12-slim --build-arg RUN_IMAGE=debian:12-slim
# To use it:  docker run --rm --gpus all --user "$(id -u):$(id -g)" -v "$PWD:/data" julesz synth photo.png -o tile.png
# The two images must be the same release of Debian or Ubuntu.
ARG BUILD_IMAGE=nvidia/cuda:13.0.0-devel-ubuntu24.04
ARG RUN_IMAGE=nvidia/cuda:13.0.0-base-ubuntu24.04

# GCC 16 and CMake 4.4 are newer than those images' own. nvcc uses the older g++ that comes with it.
FROM mambaorg/micromamba:2 AS tools
USER root
RUN micromamba create --yes --prefix /opt/gcc --channel conda-forge gxx=16 \
    && micromamba create --yes --prefix /opt/cmake --channel conda-forge cmake=4.4

FROM ${BUILD_IMAGE} AS build
COPY --from=tools /opt/ /opt/
ENV PATH=/opt/cmake/bin:$PATH CXX="/opt/gcc/bin/g++ --sysroot=/"
WORKDIR /source
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages
COPY . .
RUN scripts/build all -DJULESZ_TESTS=OFF -DCMAKE_UNITY_BUILD=ON
# The libraries' packages are named differently in each release, so ask which ones the programs use.
RUN objdump -p build/release/bin/* | awk '$1 == "NEEDED" && $2 !~ /^(libcu|ld-|libstdc|libgcc_s)/ {print "*-linux-gnu/" $2}' \
    | xargs dpkg-query --search | grep -v '^diversion' | cut -d: -f1 | sort -u >/run-packages.txt

FROM ${RUN_IMAGE}
COPY --from=build /run-packages.txt /
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive xargs apt-get install --yes --no-install-recommends </run-packages.txt \
    && rm -rf /var/lib/apt/lists/* /run-packages.txt \
    && useradd julesz \
    && install --directory --owner julesz /data
# The programs look here for GCC 16's libraries.
COPY --from=tools /opt/gcc/lib/libstdc++.so.6 /opt/gcc/lib/libgcc_s.so.1 /opt/gcc/lib/
COPY --from=build /source/build/release/bin/ /usr/local/bin/
USER julesz
WORKDIR /data
ENTRYPOINT ["julesz"]
CMD ["--help"]
