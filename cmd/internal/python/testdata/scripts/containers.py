import bisect
import copy
import heapq
from collections import defaultdict

queue = [(i * 37 % 11, i) for i in range(12)]
heapq.heapify(queue)
heapq.heappush(queue, (2, -1))
print(queue, heapq.heappushpop(queue, (5, 0)), heapq.heapreplace(queue, (0, 0)))
print(heapq.nlargest(3, queue, key=lambda pair: pair[0] // 4), heapq.nsmallest(2, "heap"))
print([heapq.heappop(queue)[1] for _ in range(len(queue))])
try:
    heapq.heappop(queue)
except IndexError as error:
    print(error)

print([(bisect.bisect_left([1, 2, 2, 4], x), bisect.bisect([1, 2, 2, 4], x)) for x in range(6)])


class Box:
    pass


box, shared = Box(), [1]
box.items = defaultdict(list, a=shared, b=(shared, {2}))
box.itself = box
deep, shallow = copy.deepcopy(box), copy.copy(box)
deep.items["a"].append(2)
print(box.items, deep.items, deep.itself is deep, shallow.items is box.items, shallow is box)

nan = float("nan")
print(nan in [nan], float("nan") in [nan], [nan] == [float("nan")], len({nan, nan, float("nan")}), nan is float("nan"))

text = "x" * 3000
grown = text + "a" + "a"
left, right = grown + "b", grown + "c"
further = left + "é"
print([(len(s), s[-2:]) for s in (text, grown, left, right, further, left + "d")])
text = "a" * 2000
for c in "bé€c":
    text += c
    print(len(text), text[-1], len(text[:1500]), len(text[:-1]), text.find("c"))

import heapq
import math
from collections import Counter, deque
from functools import partial

queue = deque()
for i in range(100):
    queue.appendleft(-i)
    queue.append(i)
    if i % 3 == 0:
        queue.popleft()
print(len(queue), queue[0], queue[-1], sum(queue))
table = {i: -i for i in range(20)}
for i in [0, 1, 19, 7]:
    del table[i]
print(next(iter(table)), next(reversed(table)), list(reversed(table.items()))[:2], table.popitem(), table.keys() & [3, 1, 5])
while table:
    table.pop(next(iter(table)))
table["again"] = 1
print(table, table.popitem(), table, list(reversed(range(1, 10, 4))), list(reversed(range(0))))
items = list(range(9))
del items[:2], items[-1:], items[2:4], items[5:1]
print(items, items.index(6, 1), items.index(3, -4, 2), range(2, 30, 3).index(11), {1}.isdisjoint({2, 3}), {1, 2}.isdisjoint({2}))
mixed = [(i * 37 % 11, i) for i in range(100)]
for key in (lambda p: p[0]), (lambda p: p[0] / 2 - 1), (lambda p: str(p[0])), (lambda p: p[0] if p[1] % 2 else float(p[0])):
    print(sorted(mixed, key=key)[8:11], sorted(mixed, key=key, reverse=True)[8:11], heapq.nlargest(3, mixed, key=key), heapq.nsmallest(11, mixed, key)[-3:])
print(Counter("abracadabra").most_common(3), partial(partial(dict, a=1, b=2), b=3)(c=4, a=5))
print(math.fsum([1e100, 1.0, -1e100, 1e-100, 1e50, -1.0, -1e50]), math.fsum([0.1] * 10), pow(7, 10**18, 2**62 + 1), pow(5, 0, 1))
print(math.gcd(0, 0), math.lcm(0, 3), math.lcm(4, 6), math.gcd(-4, 6), math.comb(62, 31), math.factorial(20), math.perm(0), -7.5 % 2, 1e22 % 0.3)
print({1} <= {1: 2, 3: 4}.keys(), {1: []}.items() == {1: []}.items(), {1: 2}.keys() > {1}, {1, 2}.difference({2: 0}), range(5).count(3))
text = "é" + "ab€" * 500
print(text.find("€", 1400), text[1499:], text[:1300][-2:], text[::-400], text.count("b", 4, 9), len(text[:1] + text[2:]))
