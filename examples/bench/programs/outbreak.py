"""Age-structured SEIR epidemic with a school closure, integrated by fourth-order Runge-Kutta."""

import numpy as np

INCUBATION, RECOVERY = 4.0, 6.0


def inputs():
    age = np.arange(8)
    contacts = 0.5 + 4 * np.exp(-np.abs(age[:, None] - age))
    contacts[:2, :2] += 3
    return [contacts, 1e5 * np.array([11.0, 12, 13, 14, 13, 13, 10, 8])]


def derivative(state, contacts, population):
    s, e, i, _ = state
    infections = 0.035 * s * contacts.dot(i / population)
    return np.array([-infections, infections - e / INCUBATION, e / INCUBATION - i / RECOVERY, i / RECOVERY])


def work(contacts, population):
    closed = contacts.copy()
    closed[:2, :2] *= 0.3
    y = np.zeros((4, len(population)))
    y[2, 3] = 50
    y[0] = population - y[2]
    h, infectious = 0.125, []
    for day in range(240):
        c = closed if 50 <= day < 110 else contacts
        for _ in range(8):
            k1 = derivative(y, c, population)
            k2 = derivative(y + h / 2 * k1, c, population)
            k3 = derivative(y + h / 2 * k2, c, population)
            k4 = derivative(y + h * k3, c, population)
            y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        infectious.append(y[2])
    return np.array(infectious)
