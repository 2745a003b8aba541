"""Works out survival exactly, by an absorbing Markov chain whose state is the number of lives."""

import numpy as np

from seedrank.model.arrays import Floats, Ints

# Above this, squaring a dense matrix costs more than a convolution for every round.
_MAX_DENSE_STATES = 250


def survival(changes: Ints, chances: Floats, start: int, cap: int, rounds: int) -> Floats:
    """Return the chance of being alive after each of 1 to `rounds` rounds, as lives move by `changes`."""
    if cap <= _MAX_DENSE_STATES:
        curve = survival_by_matrix(transitions(changes, chances, cap), start, rounds)
    else:
        curve = survival_by_convolution(changes, chances, start, cap, rounds)
    # Rounding must not make a certainty look uncertain, or let survival rise.
    curve[: (start - 1) // -worst if (worst := changes[chances > 0].min()) < 0 else rounds] = 1
    return np.minimum.accumulate(np.clip(curve, 0, 1))


def transitions(changes: Ints, chances: Floats, cap: int) -> Floats:
    """Return the transition matrix over 0 to `cap` lives. No lives is absorbing, and gains stop at the cap."""
    lives = np.arange(1, cap + 1)[:, None]
    cells = lives * (cap + 1) + np.minimum(np.maximum(lives + changes, 0), cap)
    matrix = np.bincount(cells.ravel(), np.tile(chances, cap), (cap + 1) ** 2).astype(float, copy=False)
    matrix[0] = 1
    return matrix.reshape(cap + 1, cap + 1)


def survival_by_matrix(matrix: Floats, start: int, rounds: int) -> Floats:
    """Return survival in blocks: round `i * block + j` is (the state after i blocks) . (survival over j rounds).

    So about log2(sqrt(rounds)) squarings give every round, where one matrix power for the last takes twice as many.
    """
    power, ahead = matrix, (matrix[:, 1:].sum(axis=1))[None, :]
    while len(ahead) ** 2 < rounds:
        ahead = np.concatenate([ahead, ahead @ power.T])
        power = power @ power
    states = np.zeros((-(-rounds // len(ahead)), len(matrix)))
    states[0, start] = 1
    for block in range(1, len(states)):
        np.dot(states[block - 1], power, out=states[block])
    return np.ravel(states @ ahead.T)[:rounds]


def survival_by_convolution(changes: Ints, chances: Floats, start: int, cap: int, rounds: int) -> Floats:
    worst, best = min(changes.min(), 0), max(changes.max(), 0)
    kernel = np.bincount(changes - worst, chances, best - worst + 1)
    state, curve = np.zeros(cap), np.empty(rounds)  # state[0] is one life
    state[start - 1] = 1
    for number in range(rounds):
        moved = np.convolve(state, kernel)[-worst:]
        state = moved[:cap]
        state[-1] += moved[cap:].sum()
        curve[number] = state.sum()
    return curve
