"""Global alignment of two sequences, and a position weight matrix."""

import numpy as np

a = "GATTACAGATTACCGGTAAGCTTAGC"
b = "GCATGCAGTTACGGTAACCTTGC"
MATCH, MISMATCH, GAP = 2, -1, -2

score = np.zeros((len(a) + 1, len(b) + 1), dtype=int)
score[:, 0] = GAP * np.arange(len(a) + 1)
score[0, :] = GAP * np.arange(len(b) + 1)
move = np.zeros(score.shape, dtype=np.int8)
for i in range(1, len(a) + 1):
    for j in range(1, len(b) + 1):
        options = [score[i - 1, j - 1] + (MATCH if a[i - 1] == b[j - 1] else MISMATCH), score[i - 1, j] + GAP, score[i, j - 1] + GAP]
        move[i, j] = np.argmax(options)
        score[i, j] = max(options)

i, j = len(a), len(b)
top, bottom = [], []
while i > 0 and j > 0:
    step = move[i, j]
    top.append(a[i - 1] if step != 2 else "-")
    bottom.append(b[j - 1] if step != 1 else "-")
    i -= step != 2
    j -= step != 1
print("score:", score[-1, -1])
print("".join(reversed(top)))
print("".join(reversed(bottom)))

sites = ["TATAAT", "TATGAT", "TACAAT", "GATAAT", "TATATT", "TAAAAT"]
codes = np.array([["ACGT".index(c) for c in s] for s in sites])
counts = np.eye(4)[codes].sum(axis=0).T + 0.25
freq = counts / counts.sum(axis=0, keepdims=True)
pwm = np.log2(freq / 0.25)
print(np.array2string(pwm, precision=2, suppress_small=True))
print("bits:", (freq * pwm).sum(0).round(2))
seq = np.array(["ACGT".index(c) for c in a])
scores = np.array([pwm[seq[k : k + 6], np.arange(6)].sum() for k in range(len(seq) - 5)])
for k in np.argsort(-scores, kind="stable")[:2]:
    print(k, a[k : k + 6], "%.2f" % scores[k])
