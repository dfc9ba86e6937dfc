"""The installed version, which is stored with each month and required of each worker."""

from importlib.metadata import version

VERSION = version("rngc")
