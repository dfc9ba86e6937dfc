"""Kernels over a directed graph without loops or repeated links, given as two arrays of ends.

They are plain loops, which compile several times faster than array expressions.
"""

import numpy as np

from rngc.jit import kernel

WORD = 64


@kernel
def measure(n: int, sources: np.ndarray, targets: np.ndarray, out: np.ndarray) -> None:
    """Row g of `out` gets assortativity, clustering, modularity and efficiency of graph g."""
    community = np.empty(n, np.int64)
    for g in range(len(out)):
        start, neighbour = _neighbours(n, sources[g], targets[g])
        out[g, 0] = _assortativity(start, neighbour)
        out[g, 1] = _clustering(start, neighbour)
        out[g, 2] = louvain(sources[g], targets[g], community)
        out[g, 3] = _efficiency(n, sources[g], targets[g])


@kernel
def _filled(n: int, value: int) -> np.ndarray:
    array = np.empty(n, np.int64)
    for i in range(n):
        array[i] = value
    return array


@kernel
def _neighbours(n: int, source: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Node i touches `neighbour[start[i]:start[i + 1]]`, once for each link either way."""
    start = _filled(n + 2, np.int64(0))
    for link in range(len(source)):
        if source[link] != target[link]:
            start[source[link] + 2] += 1
            start[target[link] + 2] += 1
    for i in range(n):
        start[i + 2] += start[i + 1]
    neighbour = np.empty(start[n + 1], np.int64)
    for link in range(len(source)):
        a, b = source[link], target[link]
        if a != b:
            neighbour[start[a + 1]], neighbour[start[b + 1]] = b, a
            start[a + 1] += 1
            start[b + 1] += 1
    return start[: n + 1], neighbour


@kernel
def _assortativity(start: np.ndarray, neighbour: np.ndarray) -> float:
    """Newman (2002): the correlation of the degrees at a link's ends, ignoring direction."""
    n = len(start) - 1
    degree, seen_by = _filled(n, np.int64(0)), _filled(n, np.int64(-1))
    for i in range(n):
        for at in range(start[i], start[i + 1]):
            degree[i] += seen_by[neighbour[at]] != i
            seen_by[neighbour[at]] = i
    ends = total = squares = products = 0.0  # Whole numbers, so equal degrees give exactly 0 / 0.
    for i in range(n):
        ends += degree[i]
        total += degree[i] * degree[i]
        squares += degree[i] * degree[i] * degree[i]
        for at in range(start[i], start[i + 1]):
            if seen_by[neighbour[at]] != n + i:
                products += degree[i] * degree[neighbour[at]]
            seen_by[neighbour[at]] = n + i
    return (ends * products - total * total) / (ends * squares - total * total)


@kernel
def _clustering(start: np.ndarray, neighbour: np.ndarray) -> float:
    """Fagiolo (2007): the mean share of a node's possible directed triangles that exist."""
    n = len(start) - 1
    links_with = _filled(n, np.int64(0))
    total = 0.0
    for i in range(n):
        first, last = start[i], start[i + 1]
        for at in range(first, last):
            links_with[neighbour[at]] += 1
        closed, possible = 0, 0
        for at in range(first, last):
            j = neighbour[at]
            possible += 2 * (last - first - links_with[j])
            for beyond in range(start[j], start[j + 1]):
                closed += links_with[neighbour[beyond]]
        if closed:
            total += closed / possible
        for at in range(first, last):
            links_with[neighbour[at]] = 0
    return total / n


@kernel
def _efficiency(n: int, source: np.ndarray, target: np.ndarray) -> float:
    """Latora and Marchiori (2001): the mean of 1 / distance, ignoring direction.

    Each bit of a word belongs to another starting node, so 64 searches advance together.
    """
    total = 0.0
    for first in range(0, n, WORD):
        reached, touched = _filled(n, np.int64(0)), _filled(n, np.int64(0))
        for i in range(first, min(first + WORD, n)):
            reached[i] = 1 << (i - first)
        for distance in range(1, n):
            for link in range(len(source)):
                a, b = np.uint64(source[link]), np.uint64(target[link])  # No test for a sign.
                touched[a] |= reached[b]
                touched[b] |= reached[a]
            found = 0
            for i in range(n):
                found += _bit_count(touched[i] & ~reached[i])
                reached[i] |= touched[i]
            if not found:
                break
            total += found / distance
    return total / (n * (n - 1))


@kernel
def _bit_count(word: int) -> int:
    count = 0
    while word:  # LLVM turns this loop into one instruction.
        word &= word - 1
        count += 1
    return count


@kernel
def louvain(source: np.ndarray, target: np.ndarray, community: np.ndarray) -> float:
    """Fill `community` by Blondel et al. (2008), and return its directed modularity.

    Nodes are visited in the order of their numbers. Merged nodes keep their links one by one,
    so no level needs weights.
    """
    n, m = len(community), len(source)
    for i in range(n):
        community[i] = i
    tails, heads = np.empty(m, np.int64), np.empty(m, np.int64)
    while True:
        leaving, entering = _filled(n, np.int64(0)), _filled(n, np.int64(0))
        inside = 0
        for link in range(m):
            tails[link], heads[link] = community[source[link]], community[target[link]]
            leaving[tails[link]] += 1
            entering[heads[link]] += 1
            inside += tails[link] == heads[link]
        start, neighbour = _neighbours(n, tails, heads)
        group = _move_nodes(start, neighbour, leaving, entering, m)
        number, groups = _filled(n, np.int64(-1)), 0
        for i in range(len(community)):
            if number[group[community[i]]] < 0:
                number[group[community[i]]] = groups
                groups += 1
            community[i] = number[group[community[i]]]
        if groups == n:
            expected = 0
            for i in range(n):
                expected += leaving[i] * entering[i]
            return (inside - expected / m) / m
        n = groups


@kernel
def _move_nodes(
    start: np.ndarray, neighbour: np.ndarray, leaving: np.ndarray, entering: np.ndarray, m: int
) -> np.ndarray:
    """Move each node to the neighbouring group that gains most, until none moves.

    Gains are whole numbers (modularity times m²), so rounding cannot keep nodes moving. A node
    is looked at again only after a neighbour has moved.
    """
    n = len(leaving)
    group, links_with = np.empty(n, np.int64), _filled(n, np.int64(0))
    group_leaving, group_entering = np.empty(n, np.int64), np.empty(n, np.int64)
    due = _filled(n, np.int64(1))
    for i in range(n):
        group[i], group_leaving[i], group_entering[i] = i, leaving[i], entering[i]
    moved = True
    while moved:
        moved = False
        for i in range(n):
            if not due[i]:
                continue
            due[i] = 0
            home = best = group[i]
            group_leaving[home] -= leaving[i]
            group_entering[home] -= entering[i]
            for at in range(start[i], start[i + 1]):
                links_with[group[neighbour[at]]] += m
            most = links_with[home] - leaving[i] * group_entering[home]
            most -= entering[i] * group_leaving[home]
            for at in range(start[i], start[i + 1]):
                g = group[neighbour[at]]
                gain = links_with[g] - leaving[i] * group_entering[g]
                gain -= entering[i] * group_leaving[g]
                links_with[g] = 0
                if gain > most:
                    most, best = gain, g
            group[i] = best
            group_leaving[best] += leaving[i]
            group_entering[best] += entering[i]
            if best != home:
                moved = True
                for at in range(start[i], start[i + 1]):
                    due[neighbour[at]] |= group[neighbour[at]] != best
    return group
