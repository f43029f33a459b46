"""A small autoencoder for absorption spectra, trained on mini-batches with Adam."""

import numpy as np


class Dense:
    def __init__(self, n_in, n_out):
        self.w = np.sin(0.61 * np.arange(n_in * n_out) ** 2 + 1).reshape(n_in, n_out) / np.sqrt(n_in)
        self.b = np.zeros(n_out)
        self.m, self.v = np.zeros_like(self.w), np.zeros_like(self.w)

    def forward(self, x):
        self.x = x
        self.y = np.tanh(x @ self.w + self.b)
        return self.y

    def backward(self, grad, t):
        grad = grad * (1 - self.y**2)
        gw, upstream = self.x.T @ grad, grad @ self.w.T
        self.m = 0.9 * self.m + 0.1 * gw
        self.v = 0.999 * self.v + 0.001 * gw**2
        self.w -= 0.001 * (self.m / (1 - 0.9**t)) / (np.sqrt(self.v / (1 - 0.999**t)) + 1e-8)
        self.b -= 0.02 * grad.sum(axis=0)
        return upstream


def inputs():
    k, band = np.arange(512)[:, None], np.linspace(0, 1, 64)
    peaks = [(0.4 + 0.3 * np.sin(k * f)) * np.exp(-(((band - c) / 0.08) ** 2)) for f, c in [(1, 0.2), (2.3, 0.6)]]
    return [sum(peaks) + 0.1 * band * np.cos(0.7 * k)]


def work(spectra):
    layers = [Dense(64, 24), Dense(24, 6), Dense(6, 24), Dense(24, 64)]
    losses = []
    for t, batch in enumerate(np.split(spectra, 16) * 25, start=1):
        out = batch
        for layer in layers:
            out = layer.forward(out)
        losses.append(np.mean((out - batch) ** 2))
        grad = 2 * (out - batch) / len(batch)
        for layer in reversed(layers):
            grad = layer.backward(grad, t)
    return np.array(losses)
