"""Anomalies, trends and the leading pattern of thirty years of temperatures."""
import numpy as np

years = np.arange(1991, 2021)
lat = np.linspace(-87.5, 87.5, 36)
lon = np.arange(0, 360, 5.0)
month = np.arange(years.size * 12)
T, LAT, LON = np.meshgrid(month, np.radians(lat), np.radians(lon), indexing="ij")
temp = (28 * np.cos(LAT) - 5 + 10 * np.sin(LAT) * np.sin(2 * np.pi * (T - 3) / 12)
        + 0.0015 * T * (1 + np.abs(np.sin(LAT)))
        + np.sin(2 * np.pi * T / 43) * np.cos(LON) * np.exp(-(LAT / 0.3) ** 2)).astype("float32")
print(temp.shape, temp.dtype, f"{temp.nbytes / 1e6:.1f} MB")

by_year = temp.reshape(len(years), 12, *temp.shape[1:])
anomaly = (by_year - by_year.mean(axis=0)).reshape(temp.shape)
weights = np.cos(np.deg2rad(lat))
series = np.average(anomaly.mean(axis=2), axis=1, weights=weights)
annual = series.reshape(-1, 12).mean(1)
slope, intercept = np.polyfit(years, annual, 1)
print(f"trend: {slope * 10:+.3f} °C per decade")
print("warmest years:", years[np.argsort(annual)[-3:][::-1]])

bands = {"tropics": np.abs(lat) < 23.5, "arctic": lat > 66.5}
for name, band in bands.items():
    change = anomaly[-60:, band].mean() - anomaly[:60, band].mean()
    print(f"{name.title():10s}{change:6.2f}")

t, j, i = np.unravel_index(np.argmax(temp[:, :, :36]), temp[:, :, :36].shape)
print("hottest:", years[t // 12], t % 12 + 1, lat[j], lon[i])
hot = temp > np.percentile(temp, 90, axis=0)
print("hot months by decade:", hot.reshape(3, -1).mean(axis=1).round(2))
field = (anomaly * np.sqrt(weights)[None, :, None])[:, ::3, ::6].reshape(len(month), -1)
s = np.linalg.svd(field, compute_uv=False)
print("variance explained:", np.round(s[:2] ** 2 / np.sum(s**2) * 100, 1))
