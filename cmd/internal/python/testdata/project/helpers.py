"""Odds and ends."""

print("loading", __name__)
count = 0


def bump():
    global count
    count += 1
    return count


def plot():
    import matplotlib.pyplot


if __name__ == "__main__":
    import argparse
