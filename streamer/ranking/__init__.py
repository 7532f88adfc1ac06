"""The rank step of `rank`, `run` and `worker`."""
