"""Does a drug lower blood pressure? A t statistic, a regression and a jackknife."""
import numpy as np

n = 400
i = np.arange(n)
noise = (np.sin(i * 12.9898) * 437.585453) % 1 - 0.5
age = 30 + (i * 37) % 45
treated = i % 2 == 0
pressure = 100 + 0.6 * age - 5.0 * treated + 20 * noise

a, b = pressure[treated], pressure[~treated]
for name, group in [("treated", a), ("control", b)]:
    q1, q2, q3 = np.percentile(group, [25, 50, 75])
    print(f"{name:>8}: n={len(group)} mean={group.mean():.2f} sd={group.std(ddof=1):.2f} "
          f"median={q2:.2f} IQR={q3 - q1:.2f}")

se = np.sqrt(a.var(ddof=1) / a.size + b.var(ddof=1) / b.size)
print("Welch t = %.3f" % ((a.mean() - b.mean()) / se))

X = np.column_stack([np.ones(n), age, treated.astype(float)])
beta, rss, rank, _ = np.linalg.lstsq(X, pressure, rcond=None)
errors = np.sqrt(np.diag(rss[0] / (n - rank) * np.linalg.inv(X.T @ X)))
for term, estimate, error in zip(["intercept", "age", "treated"], beta, errors):
    print("{:<10} {:8.3f} +/- {:.3f}".format(term, estimate, error))
residuals = pressure - X @ beta
print("R^2:", round(1 - residuals.var() / pressure.var(), 4))
print(np.round(np.corrcoef(age, pressure), 3))

jackknife = np.array([np.delete(a, k).mean() for k in range(0, len(a), 10)])
print("jackknife range:", np.ptp(jackknife).round(4))
counts, edges = np.histogram(residuals, bins=8)
for count, left in zip(counts, edges[:-1]):
    print(f"{left:7.2f} {'#' * (count // 4)}")
