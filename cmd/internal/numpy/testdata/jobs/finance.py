"""Risk figures and a minimum-variance portfolio."""

import numpy as np

tickers = ["ALFA", "BRVO", "CHRL", "DLTA"]
days = np.arange(750)
noise = np.sin(np.outer(days**2 % 1009, [1.1, 2.3, 3.7, 5.9]))
market = np.sin(days**3 % 997)
prices = 100 * np.exp(np.cumsum(0.0003 + 0.008 * market[:, None] * [1.2, 0.8, 1.0, 0.3] + 0.01 * noise, axis=0))
np.savetxt("prices.csv", prices, delimiter=",", fmt="%.4f", header=",".join(tickers), comments="")

prices = np.loadtxt("prices.csv", delimiter=",", skiprows=1)
returns = np.diff(np.log(prices), axis=0)
cov = np.cov(returns.T) * 252
np.set_printoptions(precision=3, suppress=True)
print("volatility", np.sqrt(np.diag(cov)))
print(np.corrcoef(returns, rowvar=False))

weights = np.linalg.inv(cov) @ np.ones(len(tickers))
weights /= weights.sum()
print({t: round(float(w), 3) for t, w in zip(tickers, weights)})

daily = returns @ weights
wealth = np.concatenate(([1.0], np.cumprod(1 + daily)))
drawdown = 1 - wealth / np.maximum.accumulate(wealth)
end = int(np.argmax(drawdown))
print(f"largest drawdown {drawdown[end]:.2%}, from day {np.argmax(wealth[:end])} to {end}")
var = np.quantile(daily, 0.05)
print(f"VaR {-var:.4f}, shortfall {-daily[daily <= var].mean():.4f}, Sharpe {np.sqrt(252) * daily.mean() / daily.std(ddof=1):.2f}")

ema = np.empty_like(wealth)
ema[0] = wealth[0]
for t in range(1, len(wealth)):
    ema[t] = 0.95 * ema[t - 1] + 0.05 * wealth[t]
signal = np.sign(wealth - ema)
print("crossings:", np.count_nonzero(signal[1:] * signal[:-1] < 0))
counts, edges = np.histogram(daily * 100, bins=np.arange(-2, 2.1, 0.5))
for lo, n in zip(edges, counts):
    print(f"{lo:+5.1f}% {n:4d} {'*' * (n // 10)}")
