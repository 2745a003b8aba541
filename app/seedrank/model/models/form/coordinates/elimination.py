"""Eliminates, block by block, a normal posterior in which each racer has a few effects of each of several kinds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from seedrank.model.arrays import Floats

Sparse = sparse.csr_array


@dataclass(frozen=True)
class Block:
    """A block is normal given the values x of earlier blocks, with later blocks integrated out:

    value = rotation @ ((pull - coupling @ x) / precision + z / sqrt(precision)), for standard normal z.
    """

    rotation: Sparse
    coupling: Sparse
    # The precision from the data, and with the prior's added.
    information: Floats
    precision: Floats


@dataclass(frozen=True)
class Elimination:
    """`to_pull @ x` gives the pulls under which x is the mean, and `root @ z` the deviations from it."""

    blocks: Sequence[Block]
    to_pull: Sparse
    root: Sparse


def eliminate(information: Sparse, spreads: Sequence[Floats]) -> Elimination:
    """Eliminate blocks, given the data's precision and the sds of their priors, which are alike within a racer."""
    blocks: list[Block] = []
    for spread in spreads[::-1]:
        size = len(spread)
        whole: Any = information
        values, rotation = _diagonalise(whole[-size:, -size:])
        coupling = Sparse(rotation.T @ whole[-size:, :-size])
        blocks.insert(0, Block(rotation, coupling, values, values + spread**-2))
        information = Sparse(whole[:-size, :-size] - coupling.T @ (coupling / blocks[0].precision[:, None]))
    to_pull = root = Sparse((0, 0))
    for block in blocks:
        scaled = block.rotation / block.precision
        to_pull = _bordered(to_pull, block.coupling, block.rotation.T * block.precision[:, None])
        root = _bordered(root, -scaled @ block.coupling @ root, scaled * np.sqrt(block.precision))
    return Elimination(blocks, to_pull, root)


def _bordered(matrix: Sparse, below: Any, corner: Any) -> Sparse:
    return Sparse(sparse.block_array([[matrix, None], [below, corner]]))


def _diagonalise(matrix: Sparse) -> tuple[Floats, Sparse]:
    """Return the eigenvalues and eigenvectors of a block-diagonal matrix, taking blocks of one size together."""
    values, count = matrix.diagonal(), matrix.shape[0]
    if matrix.nnz <= np.count_nonzero(values):
        return np.maximum(values, 0), Sparse(sparse.eye_array(count))
    group = connected_components(matrix, directed=False)[1]
    members, sizes = np.argsort(group, kind="stable"), np.bincount(group)
    cells = []
    for size in np.unique(sizes):
        alike = members[sizes[group[members]] == size].reshape(-1, size)
        row, column = (each.ravel() for each in np.broadcast_arrays(alike[:, :, None], alike[:, None]))
        values[alike], vectors = np.linalg.eigh(matrix[row, column].reshape(-1, size, size))
        cells.append((vectors.ravel(), row, column))
    value, row, column = map(np.concatenate, zip(*cells, strict=True))
    return np.maximum(values, 0), Sparse((value, (row, column)), shape=(count, count))
