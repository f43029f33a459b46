"""An SEIR epidemic in three age groups, by Runge-Kutta."""

import numpy as np

groups = ("young", "adult", "old")
population = np.array([2.0e5, 6.0e5, 2.0e5])
contacts = np.array([[9.0, 4.0, 0.6], [1.4, 7.0, 1.0], [0.6, 3.0, 2.5]])
BETA, SIGMA, GAMMA = 0.04, 1 / 4, 1 / 6


def derivative(state, t):
    s, e, i, r = state
    force = BETA * (0.6 if 60 <= t < 90 else 1.0) * contacts.dot(i / population)
    return np.array([-force * s, force * s - SIGMA * e, SIGMA * e - GAMMA * i, GAMMA * i])


def rk4(f, y, times):
    out = [y]
    for t, h in zip(times[:-1], np.diff(times)):
        k1 = f(y, t)
        k2 = f(y + h / 2 * k1, t + h / 2)
        k3 = f(y + h / 2 * k2, t + h / 2)
        k4 = f(y + h * k3, t + h)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        out.append(y)
    return np.stack(out)


vector = np.ones(3)
for _ in range(50):
    vector = contacts @ vector
    growth = np.linalg.norm(vector)
    vector /= growth
print(f"R0 = {growth * BETA / GAMMA:.2f}")

initial = np.zeros((4, 3))
initial[2, 1] = 50
initial[0] = population - initial[2]
days = np.arange(0, 201, 2.0)
path = rk4(derivative, initial, days)
assert np.allclose(path.sum(axis=1), population)
infectious = path[:, 2].sum(-1)
print(f"peak of {int(infectious.max()):,} on day {days[infectious.argmax()]:g}")
print("days above 10,000:", days[np.where(infectious > 1e4)[0][[0, -1]]])
for name, rate in zip(groups, path[-1, 3] / population):
    print(name.title().ljust(8), "#" * int(rate * 20), round(100 * rate, 1))
print("person-days ill: %.3g" % np.trapezoid(infectious, days))
