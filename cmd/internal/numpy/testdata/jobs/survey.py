"""Cleaning a survey, with summaries by group, a t test, a bootstrap and a regression."""

import math

import numpy as np

with open("survey.csv", "w") as f:
    f.write("id,group,age,income\n")
    for i in range(400):
        age = 18 + i * 37 % 55
        income = "" if i % 29 == 0 else f"{(900 + 31 * age + 220 * (i % 3) + 400 * math.sin(i * i)) * (9 if i % 131 == 1 else 1):.0f}"
        print(i, i % 3, age, income, sep=",", file=f)

ident, group, age, income = np.genfromtxt("survey.csv", delimiter=",", skip_header=1, unpack=True)
missing = np.isnan(income)
income[missing] = np.nanmedian(income)
q1, q3 = np.percentile(income, [25, 75])
keep = np.logical_and(income >= q1 - 1.5 * (q3 - q1), income <= q3 + 1.5 * (q3 - q1))
print(f"{missing.sum()} imputed; outliers: {ident[~keep].astype(int)}")
group, age, income = (column[keep] for column in (group.astype(np.int64), age, income))

print(f"{'group':>5} {'n':>4} {'mean':>8} {'sd':>7} {'median':>7}")
for g in np.unique(group):
    x = income[group == g]
    print(f"{g:>5} {x.size:>4} {x.mean():8.1f} {x.std(ddof=1):7.1f} {np.median(x):7.0f}")

bands = np.digitize(age, [30, 45, 60])
table = np.array([[np.sum((bands == b) & (group == g)) for b in range(4)] for g in range(3)])
expected = np.outer(table.sum(1), table.sum(0)) / table.sum()
print(table, f"chi2 = {((table - expected) ** 2 / expected).sum():.3f}")

a, b = income[group == 0], income[group == 1]
t = (b.mean() - a.mean()) / np.sqrt(a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b))
print(f"t = {t:.2f}, p = {math.erfc(abs(t) / math.sqrt(2)):.4f}")
rng = np.random.default_rng(0)
low, high = np.quantile(rng.choice(a, size=(500, len(a)), replace=True).mean(axis=1), [0.025, 0.975])
print("the interval has the mean:", low < a.mean() < high)

X = np.column_stack((np.ones_like(age), age, group[:, None] == [1, 2]))
beta, residual, rank, _ = np.linalg.lstsq(X, income, rcond=None)
errors = np.sqrt(np.diag(residual[0] / (len(X) - rank) * np.linalg.inv(X.T @ X)))
for name, value, error in zip(["const", "age", "group 1", "group 2"], beta, errors):
    print("%-8s %8.2f (%.2f)" % (name, value, error))
