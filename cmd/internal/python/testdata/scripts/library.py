"""Files, containers and seeded random numbers."""
import glob
import json
import os.path
import random
from collections import Counter, defaultdict, deque
from pathlib import Path
from types import SimpleNamespace

os.makedirs("out/deep", exist_ok=True)
with (open("out/a.txt", "w") as first, open(os.path.join("out", "b.json"), "w") as second):
    print(1, 2.5, sep=",", file=first)
    first.writelines(["x\r\n", "last"])
    json.dump({"k": [1]}, second)
with (open("out/a.txt")) as lines:
    print(next(lines), [line for line in lines], lines.closed)
print(lines.closed, json.load(open("out/b.json")), sorted(os.listdir("out")), os.path.getsize("out/a.txt"))
note = Path("out") / "deep" / "c.txt"
print(note.write_text("é"), note.read_text(), note.is_file(), sorted(glob.glob("out/*/*.txt")), list(Path("out").glob("*.json")))
note.unlink()
for action in (note.read_text, lambda: os.makedirs("out"), lambda: os.remove("none")):
    try:
        action()
    except OSError as error:
        print(type(error).__name__, error)

groups, tally, queue, state = defaultdict(list), Counter(), deque([1]), SimpleNamespace(n=0)
for word in "the cat and the hat".split():
    groups[word[-1]].append(word)
    tally[word] += 1
    queue.appendleft(queue.pop() + 1)
    queue.append(len(queue))
    state.n += 1
print(dict(groups), tally, queue.popleft(), queue, queue[-1], state)

items = [3, 1, 2]
items.insert(-1, 9)
items.extend(items)
items.remove(3)
items.sort(key=lambda v: -v)
table = {"a": 1}
table.update(b=2)
print(items.pop(), items, table.setdefault("c", 3), table.pop("a"), table.get("a"), table.popitem(), table)

for seed in (42, 2**70):
    random.seed(seed)
    random.shuffle(items)
    print(items, random.random(), random.uniform(-1, 3), random.randint(1, 6), random.choice("abc"))
    print(random.randrange(10**12), random.gauss(0, 2), random.gauss(), sum(random.random() for _ in range(1000)))
    print([random.sample(range(n), k) for n, k in ((5, 5), (22, 4), (85, 7), (86, 7), (10**9, 2))])

log = open("long.txt", "w")
for i in range(500):
    log.write(f"é{i}\r\n" if i % 7 else f"{i}\n")
log = None
print(len(open("long.txt").read()), open("long.txt").readlines()[-3:], len(open("long.txt", newline="").read()))

open("returns.txt", "w").write("a\rb\r\nc")
print(open("returns.txt", newline="").readlines(), open("returns.txt", newline="\n").readlines())

import copy
from collections import Counter, deque, namedtuple
from dataclasses import dataclass


class Node:
    pass


node = Node()
node.edges, node.seen = {node: 1}, {node}
twin = copy.deepcopy(node)
print(twin in twin.edges, node in twin.edges, twin in twin.seen, node in twin.seen)
tally = Counter(a=1)
del tally["absent"]
print(tally == Counter(a=1, b=0), tally != Counter(a=2), namedtuple("Row", "count index")(1, 2).count, (-8) ** (1 / 3), 2 ** (1 + 1j))
queue = deque([1, 2])
queue += queue
print(queue)


@dataclass(frozen=True)
class Fixed:
    x: int


class Loose(Fixed):
    pass


def misordered():
    @dataclass
    class Wrong:
        a: int = 1
        b: int


def shared():
    @dataclass
    class Wrong:
        a: deque = deque()


for attempt in misordered, shared, lambda: setattr(Loose(1), "x", 2), lambda: setattr(Loose(1), "y", 2):
    try:
        attempt()
        print("accepted")
    except (TypeError, ValueError, AttributeError) as e:
        print(type(e).__name__)

import time

before = time.process_time()
while time.process_time() == before:
    pass
print(0 < time.process_time() - before < 1000, type(time.process_time_ns()))
