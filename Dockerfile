# One image for the job, and for a Dask scheduler and its workers.
FROM python:3.12-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 rngc

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[s3,delta,profile]" \
    && install /src/configs/night.sh /usr/local/bin/

USER 1000
WORKDIR /home/rngc
# Kernels are compiled for the processor on first use. A volume here keeps them between runs.
ENV NUMBA_CACHE_DIR=/home/rngc/.cache/numba
# A volume takes the owner of the folder that it covers. Without one it would belong to root.
RUN mkdir -p "$NUMBA_CACHE_DIR"

# -g sends SIGTERM on to the command that night.sh is running.
ENTRYPOINT ["tini", "-g", "--"]
CMD ["rngc", "--help"]
