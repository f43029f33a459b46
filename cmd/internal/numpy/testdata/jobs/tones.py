"""Find the tones in a recording, filter out the highest, and locate an echo."""
import numpy as np

fs = 2000
t = np.arange(0, 2, 1 / fs)
noise = (np.arange(t.size) ** 2 * 7919 % 1009) / 1009 - 0.5
x = np.sin(2 * np.pi * 50 * t) + 0.5 * np.sin(2 * np.pi * 120 * t) + 0.3 * np.sin(2 * np.pi * 600 * t) + 0.2 * noise


def rms(signal):
    return np.sqrt(np.mean(np.square(signal)))


window = np.hanning(len(x))
spectrum = np.abs(np.fft.rfft(x * window)) * 2 / window.sum()
freqs = np.fft.rfftfreq(len(x), d=1 / fs)
inner = spectrum[1:-1]
peaks = np.nonzero((inner > spectrum[:-2]) & (inner > spectrum[2:]) & (inner > 0.1))[0] + 1
for p in peaks:
    print(f"{freqs[p]:6.1f} Hz  {20 * np.log10(spectrum[p]):6.1f} dB")

n = np.arange(101) - 50
taps = np.sinc(2 * 200 / fs * n) * np.hamming(101)
taps /= np.sum(taps)
y = np.convolve(x, taps, mode="same")
print("rms before %.4f, after %.4f" % (rms(x), rms(y)))
print("zero crossings:", int(np.sum(np.signbit(y[1:]) != np.signbit(y[:-1]))))

echo = np.concatenate((np.zeros(37), noise[:-37]))
lag = np.correlate(echo[:500], noise[:500], mode="full").argmax() - 499
print("echo after", lag, "samples")
frames = np.pad(y, (0, -len(y) % 512)).reshape(-1, 512)
print("frame energy", np.around((frames**2).sum(axis=1), 1))
pcm = np.round(y / np.abs(y).max() * 32767).astype(np.int16)
print(pcm[:8], pcm.dtype, pcm.min(), pcm.max())
