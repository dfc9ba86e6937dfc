"""The paper's network metrics (section 4.3) and their baseline of random networks.

A network is its number of nodes and the two ends of each link. An undefined figure is NaN.
"""

from contextlib import suppress
from dataclasses import dataclass
from math import nan

import networkx as nx
import numpy as np

from rngc import graph_kernels

STRUCTURE = ("assortativity", "clustering", "modularity", "efficiency")
_BATCH = 100  # Random networks in memory at once.


@dataclass(frozen=True)
class Description:
    """The figures of the whole network and of each node, by name."""

    metrics: dict[str, float]
    by_node: dict[str, np.ndarray]  # Community 0 is the largest, and an isolated node has its own.


def describe(
    nodes: int, source: np.ndarray, target: np.ndarray, rng: np.random.Generator
) -> Description:
    """Measure a network. `rng` decides the order in which Louvain visits the nodes.

    >>> ring = describe(3, np.array([0, 1, 2]), np.array([1, 2, 0]), np.random.default_rng(0))
    >>> ring.metrics["density"], ring.metrics["clustering"], ring.metrics["assortativity"]
    (0.5, 0.5, nan)
    """
    graph = nx.empty_graph(nodes, nx.DiGraph)
    graph.add_edges_from(zip(source.tolist(), target.tolist(), strict=True))
    order = rng.permutation(nodes)
    source, target = order[source], order[target]
    community = np.empty(nodes, np.int64)
    graph_kernels.louvain(source, target, community)
    by_size = np.argsort(-np.bincount(community), kind="stable")
    structure = _measure(nodes, source[None], target[None])[0]
    metrics = {
        "average_degree": len(source) / nodes if nodes else nan,
        "density": len(source) / (nodes * (nodes - 1)) if nodes > 1 else nan,
        "reciprocity": nx.overall_reciprocity(graph) if len(source) else nan,
        **dict(zip(STRUCTURE, structure.tolist(), strict=True)),
    }
    by_node = {
        "community": np.argsort(by_size)[community[order]],
        "betweenness": np.array(list(nx.betweenness_centrality(graph).values())),
        "eigenvector_centrality": _eigenvector_centrality(graph),
    }
    return Description(metrics, by_node)


def random_baseline(
    nodes: int, links: int, count: int, rng: np.random.Generator
) -> dict[str, tuple[float, float]]:
    """Each structural metric's mean and standard deviation over `count` directed G(n, m) graphs.

    A graph on which a metric is undefined does not count towards it.
    """
    batches = (min(_BATCH, count - done) for done in range(0, count, _BATCH))
    values = np.vstack([_measure(nodes, *random_links(nodes, links, n, rng)) for n in batches])
    defined = (column[~np.isnan(column)] for column in values.T)
    return {
        name: (float(v.mean()), float(v.std(ddof=1))) if len(v) > 1 else (nan, nan)
        for name, v in zip(STRUCTURE, defined, strict=True)
    }


def random_links(
    nodes: int, links: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sources and targets (count × links) of uniformly drawn networks."""
    pairs = [rng.choice(nodes * (nodes - 1), links, False, shuffle=False) for _ in range(count)]
    source, other = np.divmod(np.array(pairs, np.int64), max(nodes - 1, 1))
    return source, other + (other >= source)


def _eigenvector_centrality(graph: nx.DiGraph) -> np.ndarray:
    """Undefined for a network without a cycle, whose eigenvalues are all 0."""
    if not nx.is_directed_acyclic_graph(graph):
        with suppress(nx.PowerIterationFailedConvergence):
            return np.array(list(nx.eigenvector_centrality(graph, max_iter=1000).values()))
    return np.full(len(graph), nan)


def _measure(nodes: int, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    values = np.empty((len(sources), len(STRUCTURE)))
    graph_kernels.measure(nodes, sources, targets, values)
    if not sources.size:  # No node has neighbours that could cluster.
        values[:, STRUCTURE.index("clustering")] = nan
    return values
