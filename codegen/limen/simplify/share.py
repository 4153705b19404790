"""Computes once the pairs of terms, or of factors, that several sums or products hold."""

import heapq
import itertools
from collections import Counter, defaultdict

from limen.simplify.graph import Node, Values, operands_first

# The numbers of two members, and the sign of the second against the first.
_Pair = tuple[int, int, int]

# The search is quadratic in a group's shared members; larger groups are left as they are.
_LARGEST_GROUP = 128


def share(values: Values) -> Values:
    graph = values.graph
    bodies_of: dict[Node, int] = defaultdict(int)
    for index, body in enumerate(values.bodies):
        for node in operands_first(body):
            bodies_of[node] |= 1 << index
    searches = {op: _Search(op, bodies_of) for op in ("terms", "factors")}

    def rewrite(node: Node, done: dict[Node, Node]) -> Node:
        if node.op not in searches:
            args = [done[arg] for arg in node.args]
            return graph.signed(-1, *args) if node.op == "negate" else graph.copy(node, args)
        search = searches[node.op]

        def join(items: list[tuple[int, Node]]) -> Node:
            return graph.terms(items) if node.op == "terms" else graph.factors(n for _, n in items)

        def build(number: int) -> Node:
            member = search.members[number]
            if isinstance(member, Node):
                return done[member]
            return join([(1, build(member[0])), (member[2], build(member[1]))])

        if node not in search.groups:
            return join([(sign, done[arg]) for arg, sign in _signed_args(node)])
        return join([(sign, build(number)) for number, sign in search.groups[node].items()])

    return values.rewritten(rewrite)


def _signed_args(node: Node) -> list[tuple[Node, int]]:
    return list(zip(node.args, node.data or itertools.repeat(1), strict=False))


class _Search:
    """Replaces the most frequent pair by a new member, until no pair is left in two groups."""

    def __init__(self, op: str, bodies_of: dict[Node, int]) -> None:
        self._bodies_of = bodies_of
        nodes = [n for n in bodies_of if n.op == op and len(set(n.args)) == len(n.args)]
        counts = Counter(arg for node in nodes for arg in node.args)
        numbers = {arg: number for number, arg in enumerate(sorted(counts))}
        self.members: list[Node | _Pair] = list(numbers)
        self.groups = {n: {numbers[arg]: sign for arg, sign in _signed_args(n)} for n in nodes}

        self._holders: dict[_Pair, set[Node]] = defaultdict(set)
        self._candidates: dict[Node, set[int]] = {}
        for node in nodes:
            shared = [numbers[arg] for arg in node.args if counts[arg] > 1]
            if len(shared) <= _LARGEST_GROUP:
                self._candidates[node] = set(shared)
                for first, second in itertools.combinations(shared, 2):
                    self._holders[self._pair(node, first, second)].add(node)
        self._run()

    def _pair(self, node: Node, first: int, second: int) -> _Pair:
        signs = self.groups[node]
        return min(first, second), max(first, second), signs[first] * signs[second]

    def _saves_work(self, pair: _Pair) -> bool:
        """Only one body of a boundary runs per link, so two holders must be in the same one."""
        seen = 0
        for node in self._holders[pair]:
            if seen & self._bodies_of[node]:
                return True
            seen |= self._bodies_of[node]
        return False

    def _run(self) -> None:
        queue = [(-len(nodes), pair) for pair, nodes in self._holders.items() if len(nodes) > 1]
        heapq.heapify(queue)
        while queue:
            count, pair = heapq.heappop(queue)
            if not self._saves_work(pair):
                continue
            # Counts only ever fall, so a stale entry is put back with its true one.
            for changed in self._merge(pair) if -count == len(self._holders[pair]) else [pair]:
                heapq.heappush(queue, (-len(self._holders[changed]), changed))

    def _merge(self, pair: _Pair) -> set[_Pair]:
        first, second, _ = pair
        merged = len(self.members)
        self.members.append(pair)
        new_pairs = set()
        for node in self._holders.pop(pair):
            signs, others = self.groups[node], self._candidates[node]
            signs[merged] = signs[first]
            others -= {first, second}
            for other in others:
                self._holders[self._pair(node, first, other)].discard(node)
                self._holders[self._pair(node, second, other)].discard(node)
                new_pairs.add(new := self._pair(node, merged, other))
                self._holders[new].add(node)
            others.add(merged)
            del signs[first], signs[second]
        return new_pairs
