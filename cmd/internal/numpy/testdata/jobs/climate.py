"""Anomalies, a trend and the leading pattern of a gridded temperature record."""

import numpy as np

lat = np.linspace(-75, 75, 11)
lon = np.arange(0, 360, 30)
months = np.arange(240)
T, LAT, LON = np.meshgrid(months, np.deg2rad(lat), np.deg2rad(lon), indexing="ij")
temp = 28 * np.cos(LAT) - 8 * np.sin(LAT) * np.cos(2 * np.pi * T / 12) + 0.002 * T
temp += 0.6 * np.sin(2 * np.pi * T / 43) * np.cos(LON) * np.exp(-(LAT**2) / 0.2) + 0.1 * np.sin(T**2 + 7 * LON + 13 * LAT)
temp[(T * 7 + np.rint(np.rad2deg(LON))) % 97 == 0] = np.nan
temp = temp.astype(np.float32)
print(f"{temp.shape} {temp.dtype}, {np.isnan(temp).mean():.2%} missing")

by_year = temp.reshape(-1, 12, *temp.shape[1:])
anomaly = (by_year - np.nanmean(by_year, axis=0)).reshape(temp.shape)
weights = np.cos(np.deg2rad(lat))
world = np.average(np.nanmean(anomaly, axis=2), axis=1, weights=weights)
annual = world.reshape(-1, 12).mean(axis=1)
years = 2000 + np.arange(annual.size)
trend = np.polyfit(years, annual, 1)
print("trend: {:+.3f} K per decade".format(10 * trend[0]))
print("warmest years:", years[np.argsort(annual)[-3:][::-1]])
print("smoothed:", np.round(np.convolve(annual, np.ones(5) / 5, mode="valid")[::4], 2))

flat = (np.nan_to_num(anomaly) * np.sqrt(weights)[None, :, None]).reshape(len(months), -1)
u, s, vt = np.linalg.svd(flat - flat.mean(0), full_matrices=False)
print("explained:", ", ".join(f"{share:.0%}" for share in (s**2 / np.sum(s**2))[:3]))
low, high = np.nanpercentile(anomaly, [5, 95])
print(f"90% of anomalies lie in [{low:.2f}, {high:.2f}]")
when, i, j = np.unravel_index(np.nanargmax(anomaly), anomaly.shape)
print(f"hottest: month {when} at {lat[i]:.0f}N {lon[j]}E")
