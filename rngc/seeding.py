"""Random numbers that depend on what is computed, never on where or in which order."""

import hashlib

import numpy as np


def generator(seed: int, *keys: object) -> np.random.Generator:
    """A generator of its own for each combination of keys, such as month, stratum and target."""
    digest = hashlib.sha256(repr([str(key) for key in (seed, *keys)]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
