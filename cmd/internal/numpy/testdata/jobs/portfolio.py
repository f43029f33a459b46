"""Risk figures of a minimum-variance portfolio."""
import math

import numpy as np

tickers = ["AAA", "BBB", "CCC", "DDD", "EEE"]
days = 756
t = np.arange(days)[:, None]
shocks = np.modf(np.abs(np.sin(t * 7.13 + np.arange(5) * 3.7) * 1000))[0] - 0.5
market = np.sin(t * t * 0.37) * 0.008
prices = 100 * np.cumprod(1 + 0.0004 + market * np.linspace(0.5, 1.5, 5) + 0.03 * shocks, axis=0)

returns = np.diff(np.log(prices), axis=0)
mu, cov = returns.mean(axis=0) * 252, np.cov(returns, rowvar=False) * 252
weights = np.linalg.solve(cov, np.ones(len(tickers)))
weights /= weights.sum()
print(f"{'ticker':<8}{'return':>9}{'vol':>9}{'weight':>9}")
print("-" * 35)
for name, m, s, w in zip(tickers, mu, np.sqrt(cov.diagonal()), weights):
    print(f"{name:<8}{m:>9.2%}{s:>9.2%}{w:>9.3f}")

daily = returns.dot(weights)
wealth = 1_000_000 * np.exp(daily.cumsum())
drawdown = 1 - wealth / np.maximum.accumulate(wealth)
var95 = np.quantile(daily, 0.05)
print(f"final wealth ${wealth[-1]:,.0f}")
print(f"Sharpe {daily.mean() / daily.std() * math.sqrt(252):.2f}")
print(f"max drawdown {drawdown.max():.2%} on day {drawdown.argmax()}")
print(f"VaR {-var95:.4f}, CVaR {-daily[daily <= var95].mean():.4f}")

windows = np.lib.stride_tricks.sliding_window_view(daily, 21)
print("peak monthly volatility", round(float(windows.std(axis=1).max() * 252**0.5), 4))
fast = np.convolve(wealth, np.ones(10) / 10, mode="valid")[40:]
slow = np.convolve(wealth, np.ones(50) / 50, mode="valid")
print("crossovers:", np.count_nonzero(np.diff(np.sign(fast - slow))))
print({name: round(float(w), 2) for name, w in zip(tickers, weights)})
