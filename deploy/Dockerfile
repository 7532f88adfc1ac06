# From the repository's root:
#   docker build --file deploy/Dockerfile --tag newsrank:0.2.0 .
#   docker build --file deploy/Dockerfile --tag newsrank:0.2.0-cuda --build-arg VARIANT=cuda .
ARG VARIANT=cpu

# The full image has the compilers that a platform without wheels needs.
FROM python:3.11.16-trixie AS cuda
COPY constraints.txt /source/
RUN pip install --no-cache-dir --constraint /source/constraints.txt uv \
    && python -m venv --without-pip /opt/newsrank
ENV VIRTUAL_ENV=/opt/newsrank UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1

# PyTorch's usual wheels bring the CUDA libraries with them. This build leaves those gigabytes out.
FROM cuda AS cpu
ENV UV_TORCH_BACKEND=cpu

FROM ${VARIANT} AS build
WORKDIR /source
# The dependencies first, so that a change of the code doesn't fetch them again.
COPY pyproject.toml ./
RUN uv pip install --constraints constraints.txt --requirements pyproject.toml
COPY LICENSE README.md ./
COPY schemas schemas
COPY pipeline pipeline
COPY streamer streamer
RUN uv pip install --no-deps .

FROM python:3.11.16-slim-trixie
# The home stays empty: containers that start together would race to copy its files into their shared volume.
RUN groupadd --gid 10001 newsrank && useradd --uid 10001 --gid 10001 --no-create-home newsrank \
    && install --directory --owner newsrank --group newsrank /home/newsrank
COPY --from=build /opt/newsrank /opt/newsrank
COPY samples /samples
# A container's loopback is its own: who can reach the port is decided where it is published.
ENV PATH=/opt/newsrank/bin:$PATH HOME=/home/newsrank NEWSRANK_HOST=0.0.0.0
# GKE mounts the driver there, and leaves it to the image to look.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001:10001
WORKDIR /home/newsrank
EXPOSE 8000
ENTRYPOINT ["newsrank"]
CMD ["--help"]
