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

text = "x" * 300
grown = text + "a"
left, right = grown + "b", grown + "c"
further = left + "é"
print([(len(s), s[-2:]) for s in (text, grown, left, right, further, left + "d")])
text = "a" * 2000
for c in "bé€c":
    text += c
    print(len(text), text[-1], len(text[:1500]), len(text[:-1]), text.find("c"))
