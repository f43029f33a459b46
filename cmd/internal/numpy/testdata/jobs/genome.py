"""Composition of a DNA sequence, and quality control of a genotype matrix."""
from collections import Counter

import numpy as np

state, bases = 42, []
for _ in range(6000):
    state = (state * 1103515245 + 12345) % 2**31
    bases.append("ACGT"[(state >> 16) % 4])
sequence = "".join(bases)
code = {base: n for n, base in enumerate("ACGT")}
seq = np.array([code[base] for base in sequence], dtype=np.int8)

print(sequence[:40], Counter(sequence).most_common(2))
gc = ((seq == 1) | (seq == 2)).reshape(-1, 500).mean(axis=1)
print("GC by window:", np.round(gc, 2))
kmers = seq[:-2].astype(int) * 16 + seq[1:-1] * 4 + seq[2:]
values, counts = np.unique(kmers, return_counts=True)
for n in np.argsort(-counts, kind="stable")[:3]:
    print("".join("ACGT"[(values[n] >> shift) & 3] for shift in (4, 2, 0)), counts[n])
transitions = np.zeros((4, 4), dtype=int)
np.add.at(transitions, (seq[:-1], seq[1:]), 1)
print(transitions)

genotypes = (seq[:3000] // 2 + seq[3000:] // 3).reshape(60, 50).astype(float)
genotypes[::7, ::9] = np.nan
call_rate = 1 - np.isnan(genotypes).mean(axis=0)
frequency = np.nanmean(genotypes, axis=0) / 2
keep = (call_rate > 0.9) & (np.minimum(frequency, 1 - frequency) > 0.3)
print(f"kept {keep.sum()} of {keep.size} variants; dropped", np.where(~keep)[0])
z = (genotypes[:, keep] - 2 * frequency[keep]) / np.sqrt(2 * frequency[keep] * (1 - frequency[keep]))
kinship = z @ z.T / keep.sum()
print("top eigenvalues", np.linalg.eigvalsh(kinship)[::-1][:3].round(3))
