"""Flips the lowest bit of the sixth word in a .npy file."""

import sys

import numpy as np

words = np.load(sys.argv[1])
words[0, 5] ^= 1
np.save(sys.argv[1], words)
