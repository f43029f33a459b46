"""Times SciPy's filters, spectra and splines on 100 MB of float64, under troupe and under SciPy. Lower ratios are better."""

import argparse

from beside import numbers, parse

SAMPLES = [
    "signal.lfilter(*signal.butter(4, 0.1), x)",
    "signal.lfilter(signal.firwin(101, 0.1), 1.0, x)",
    "signal.sosfilt(signal.butter(2, 0.1, output='sos'), x)",
    "signal.sosfilt(signal.butter(8, 0.1, output='sos'), x)",
    "signal.filtfilt(*signal.butter(4, 0.1), x)",
    "signal.sosfiltfilt(signal.butter(8, 0.1, output='sos'), x)",
    "signal.detrend(x)",
    "signal.welch(x, nperseg=1024)",
    "signal.spectrogram(x)",
    "signal.stft(x)",
    "signal.hilbert(x)",
    "signal.resample_poly(x, 2, 3, axis=-1)",
    "signal.decimate(x, 4)",
    "signal.decimate(x, 4, ftype='fir')",
    "signal.fftconvolve(x, x[..., :1001], axes=-1)",
    "signal.oaconvolve(x, x[..., :1001], axes=-1)",
]
DESIGNS = ["signal.get_window('hann', x.size)", "signal.firwin(x.size + 1, 0.1)"]
WARPS = [
    "ndimage.zoom(x, 1.1, order={})",
    "ndimage.shift(x, 2.3, order={})",
    "ndimage.rotate(x, 17, reshape=False, order={})",
    "ndimage.affine_transform(x, np.eye(x.ndim) * 0.9 + 0.05, order={})",
    "ndimage.map_coordinates(x, at, order={})",
]
GROUPS = {
    "recording": ((12_500_000,), SAMPLES + DESIGNS),
    "channels": ((50, 250_000), SAMPLES),
    "image": ((3500, 3570), [call.format(order) for call in WARPS for order in range(6)]),
    "volume": ((230, 232, 234), [call.format(order) for call in WARPS for order in (0, 1, 3)]),
}

JOB = """
from scipy import ndimage, signal
x = eager(np.random.default_rng(0).random({shape}))
at = eager(np.indices(x.shape) + 3 * x) if {mapped} else None
print(best_time(lambda x: {call}, [x, eager(x + 1)], patience=1))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"some of {', '.join(GROUPS)}")
    parser.add_argument("--only", default="", help="text that a call must contain")
    args, troupe, peer = parse(parser)
    for group in args.groups or GROUPS:
        shape, calls = GROUPS[group]
        for call in calls:
            if args.only in call:
                job = JOB.format(shape=shape, mapped=", at," in call, call=call)
                (ours,), (theirs,) = numbers(troupe, job), numbers(peer, job)
                print(f"{group:10}{call:68}{ours / theirs:5.2f}  troupe {ours:.3f}  scipy {theirs:.3f}", flush=True)


if __name__ == "__main__":
    main()
