"""A network of two tanh layers over one flat array of weights, with its gradient and Adam."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from showcase.volleyball.kernels import INPUTS, OUTPUTS

Floats = NDArray[np.float32]


class Network:
    def __init__(self, width: int, outputs: int = OUTPUTS, inputs: int = INPUTS) -> None:
        self._sizes = (inputs, width, width, outputs)
        count = sum((inputs + 1) * units for inputs, units in pairwise(self._sizes))
        self.weights = np.zeros(count, np.float32)
        self.layers = self.split(self.weights)

    def split(self, flat: Floats) -> list[tuple[Floats, Floats]]:
        """Views of each layer's units × inputs matrix, and its bias."""
        layers, start = [], 0
        for inputs, units in pairwise(self._sizes):
            bias = start + inputs * units
            layers.append((flat[start:bias].reshape(units, inputs), flat[bias : bias + units]))
            start = bias + units
        return layers

    def randomise(self, rng: np.random.Generator, last_gain: float = 1.0) -> "Network":
        for (matrix, _), gain in zip(self.layers, (1.0, 1.0, last_gain), strict=True):
            matrix[:] = rng.normal(0, gain / np.sqrt(matrix.shape[1]), matrix.shape)
        return self

    def activate(self, signal: Floats) -> Floats:
        return np.tanh(signal, out=signal)

    def steepness(self, activated: Floats) -> Floats:
        return 1 - np.square(activated)

    def forward(self, seen: Floats) -> list[Floats]:
        """The input, then each layer's output."""
        signals = [seen]
        for matrix, bias in self.layers:
            signal = signals[-1] @ matrix.T
            signal += bias
            signals.append(self.activate(signal) if len(signals) < 3 else signal)
        return signals

    def gradient(self, signals: list[Floats], slope: Floats) -> Floats:
        """Of a loss, given its slope at each output of `forward`."""
        flat, ones = np.empty_like(self.weights), np.ones(len(slope), np.float32)
        for depth, (matrix, bias) in reversed(list(enumerate(self.split(flat)))):
            matrix[:] = slope.T @ signals[depth]
            bias[:] = ones @ slope
            if depth:
                slope = slope @ self.layers[depth][0]
                slope *= self.steepness(signals[depth])
        return flat


class Adam:
    """Kingma and Ba (2015), with their default settings. Changes `weights` in place."""

    def __init__(self, weights: Floats) -> None:
        self._weights = weights
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)
        self._steps = 0

    def descend(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        spread = np.sqrt(self._square / (1 - 0.999**self._steps)) + 1e-8
        self._weights -= rate / (1 - 0.9**self._steps) * self._mean / spread


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))
