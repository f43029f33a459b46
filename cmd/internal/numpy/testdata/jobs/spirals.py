"""A two-layer network that learns three spirals."""
import numpy as np

per_class, classes = 100, 3
y = np.repeat(np.arange(classes), per_class)
r = np.tile(np.linspace(0.05, 1, per_class), classes)
theta = 4 * r + y * 2 * np.pi / classes + 0.2 * np.sin(np.arange(y.size) * 91.7)
X = np.c_[r * np.sin(theta), r * np.cos(theta)]
X = (X - X.mean(0)) / X.std(0)
test = np.arange(len(X)) % 5 == 0


class Network:
    def __init__(self, sizes):
        self.W = [np.sin(np.arange(a * b) * 1.7 + a).reshape(a, b) / np.sqrt(a) for a, b in zip(sizes, sizes[1:])]
        self.b = [np.zeros(b) for b in sizes[1:]]

    def forward(self, X):
        self.hidden = np.maximum(0, X @ self.W[0] + self.b[0])
        logits = self.hidden @ self.W[1] + self.b[1]
        e = np.exp(logits - logits.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def step(self, X, y, rate=0.5):
        p = self.forward(X)
        loss = -np.log(p[range(len(y)), y]).mean()
        d_out = (p - np.eye(classes)[y]) / len(y)
        d_hidden = d_out @ self.W[1].T
        d_hidden[self.hidden <= 0] = 0
        for W, b, inputs, d in zip(self.W, self.b, (X, self.hidden), (d_hidden, d_out)):
            W -= rate * inputs.T @ d
            b -= rate * d.sum(axis=0)
        return loss


net = Network([2, 32, classes])
for epoch in range(61):
    loss = net.step(X[~test], y[~test])
    if epoch % 20 == 0:
        print(f"epoch {epoch:3d} loss {loss:.4f}")

predicted = net.forward(X[test]).argmax(axis=1)
confusion = np.zeros((classes, classes), dtype=int)
for actual, guess in zip(y[test], predicted):
    confusion[actual, guess] += 1
print(confusion)
print("accuracy: {:.1f}%".format(100 * np.mean(predicted == y[test])))
