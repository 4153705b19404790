"""The random numbers as docs/spec-language.md defines them, in NumPy."""

import numpy as np

MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
KEY_STEPS = 0x9E3779B9, 0xBB67AE85
WORD = 2**32


def philox(counter, key):
    """Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011), on integers or arrays of them."""
    a, b, c, d = ((np.asarray(word) % WORD).astype(np.uint64) for word in counter)
    for done in range(10):
        k0, k1 = ((word + done * step) % WORD for word, step in zip(key, KEY_STEPS, strict=True))
        first, second = a * np.uint64(MULTIPLIERS[0]), c * np.uint64(MULTIPLIERS[1])
        a, b, c, d = second // WORD ^ b ^ k0, second % WORD, first // WORD ^ d ^ k1, first % WORD
    return a, b, c, d


def number(distribution, index, cell, step, seed, precision="f64"):
    """`cell` is the global (x, y, z), wrapped."""
    stream = index // 4 + 2**15 * (distribution == "normal") + 2**16 * (step // WORD)
    bits = {"f32": 23, "f64": 32}[precision]
    words = philox((*cell, step), (seed, stream))
    uniform = [(np.asarray(word // 2 ** (32 - bits), float) + 0.5) / 2**bits for word in words]
    if distribution == "uniform":
        return uniform[index % 4]
    size, turn = uniform[index & 2 : (index & 2) + 2]
    return np.sqrt(-2 * np.log(size)) * (np.cos, np.sin)[index % 2](2 * np.pi * turn)
