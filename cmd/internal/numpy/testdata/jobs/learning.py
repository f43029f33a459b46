"""A two-layer network trained with Adam on two spirals, beside nearest neighbours."""

import numpy as np

n = 120
t = np.linspace(0.3, 1, n)
X = np.vstack([np.c_[t * np.sin(5 * t + k * np.pi), t * np.cos(5 * t + k * np.pi)] for k in range(2)])
X += 0.04 * np.sin(np.arange(X.size) ** 2).reshape(X.shape)
y = np.repeat([0, 1], n)
test = np.arange(len(X)) % 4 == 0
X_train, y_train, X_test, y_test = X[~test], y[~test], X[test], y[test]

params = {"W1": np.cos(np.arange(32.0) ** 2).reshape(2, 16), "b1": np.zeros(16), "W2": 0.3 * np.sin(np.arange(32.0)).reshape(16, 2)}
moments = {k: [np.zeros_like(p), np.zeros_like(p)] for k, p in params.items()}


def forward(X):
    hidden = np.tanh(X @ params["W1"] + params["b1"])
    logits = hidden @ params["W2"]
    e = np.exp(logits - logits.max(axis=1, keepdims=True))
    return hidden, e / e.sum(axis=1, keepdims=True)


losses = []
for step in range(1, 81):
    hidden, probs = forward(X_train)
    losses.append(-np.log(probs[range(len(y_train)), y_train]).mean())
    delta = probs.copy()
    delta[np.arange(len(y_train)), y_train] -= 1
    delta /= len(y_train)
    back = delta.dot(params["W2"].T) * (1 - hidden**2)
    for k, g in {"W1": X_train.T @ back, "b1": back.sum(0), "W2": hidden.T @ delta}.items():
        m, v = moments[k]
        m[:] = 0.9 * m + 0.1 * g
        v[:] = 0.999 * v + 0.001 * g * g
        params[k] -= 0.1 * (m / (1 - 0.9**step)) / (np.sqrt(v / (1 - 0.999**step)) + 1e-8)
    if step % 20 == 0:
        print(f"step {step:3d} loss {np.mean(losses[-5:]):.3f}")

confusion = np.zeros((2, 2), int)
np.add.at(confusion, (y_test, forward(X_test)[1].argmax(1)), 1)
print(confusion, np.trace(confusion) / confusion.sum())

distances = ((X_test[:, None] - X_train[None]) ** 2).sum(-1)
votes = y_train[np.argpartition(distances, 5, axis=1)[:, :5]]
guess = np.array([np.bincount(row).argmax() for row in votes])
print("neighbours:", (guess == y_test).mean())
