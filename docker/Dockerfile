# Builds the CUDA image, or with debian:12-slim for both arguments the CPU image. docs/building.md has the commands.
# The two arguments must be the same release of Debian or Ubuntu.
ARG BUILD_IMAGE=nvidia/cuda:13.0.0-devel-ubuntu24.04
ARG RUN_IMAGE=nvidia/cuda:13.0.0-base-ubuntu24.04

# GCC 16 and CMake 4.4 are newer than those images' own. nvcc uses the older g++ that comes with it.
FROM mambaorg/micromamba:2 AS tools
# hadolint ignore=DL3002
USER 0
RUN micromamba create --yes --prefix /opt/gcc --channel conda-forge gxx=16 \
    && micromamba create --yes --prefix /opt/cmake --channel conda-forge cmake=4.4

FROM ${BUILD_IMAGE} AS build
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
COPY --from=tools /opt/ /opt/
ENV PATH=/opt/cmake/bin:$PATH CXX="/opt/gcc/bin/g++ --sysroot=/"
WORKDIR /source
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages
COPY . .
RUN scripts/build all -DJULESZ_TESTS=OFF -DCMAKE_UNITY_BUILD=ON && cmake --install build/release --prefix /installed
# The libraries' packages are named differently in each release, so ask which ones the programs use.
RUN objdump -p /installed/bin/* | awk '$1 == "NEEDED" && $2 !~ /^(libcu|ld-|libstdc|libgcc_s)/ {print "*-linux-gnu/" $2}' \
    | xargs dpkg-query --search | grep -v '^diversion' | cut -d: -f1 | sort -u >/run-packages.txt

FROM ${RUN_IMAGE}
COPY --from=build /run-packages.txt /
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive xargs apt-get install --yes --no-install-recommends </run-packages.txt \
    && rm -rf /var/lib/apt/lists/* /run-packages.txt \
    && useradd --uid 10001 julesz \
    && install --directory --owner julesz /data
# The programs look here for GCC 16's libraries.
COPY --from=tools /opt/gcc/lib/libstdc++.so.6 /opt/gcc/lib/libgcc_s.so.1 /opt/gcc/lib/
COPY --from=build /installed/bin/ /usr/local/bin/
USER 10001
WORKDIR /data
ENTRYPOINT ["julesz"]
CMD ["--help"]
