"""Runs a random program with a Python generator as each thread's stack.

A generator yields (wake-up time or None, channels that would wake it).
"""

from collections import defaultdict, deque


class ThrownError(Exception):
    pass


def wrapped(number):
    return (number + (1 << 31)) % (1 << 32) - (1 << 31)


class Reference:
    def __init__(self, program):
        self.program = program
        self.now = 0
        self.channels = defaultdict(deque)
        self.trace = []
        self.waits = 0

    def run(self):
        try:
            for wake, _ in self.evaluate(("say", 0, self.program.main), {}):
                if wake is None:
                    return [*self.trace, "deadlock"]
                self.now = wake
        except ThrownError as thrown:
            self.trace.append(str(thrown))
        return self.trace

    def schedule(self, threads, is_nested):
        waiting = dict.fromkeys(range(len(threads)), (self.now, []))
        values = {}
        while waiting:
            for number, (wake, channels) in waiting.items():
                if any(self.channels[channel] for channel in channels):
                    waiting[number] = (self.now if wake is None else min(wake, self.now), [])
            timed = [(wake, number) for number, (wake, _) in waiting.items() if wake is not None]
            wake, number = min(timed, default=(None, None))
            if wake is None or wake > self.now:
                yield wake, [channel for _, channels in waiting.values() for channel in channels]
                continue
            if is_nested:
                yield wake, []
            try:
                waiting[number] = next(threads[number])
                self.waits += 1
            except StopIteration as ended:
                values[number] = ended.value
                del waiting[number]
        # Combine the threads' values as `mix` does in the program's prelude.
        last = len(threads) - 1
        return wrapped(sum(value * 3 ** (last - number) for number, value in values.items()))

    def receive(self, channel, timeout):
        deadline = None if timeout is None else self.now + timeout
        while not self.channels[channel]:
            if deadline is not None and self.now >= deadline:
                return -5
            yield deadline, [channel]
        return self.channels[channel].popleft()

    def evaluate(self, node, scope):
        if not isinstance(node, tuple):
            return scope.get(node, node)
        match node:
            case ("threads", *bodies):
                threads = [self.evaluate(body, scope) for body in bodies]
                return (yield from self.schedule(threads, node is not self.program.main))
            case ("receive", channel, timeout):
                return (yield from self.receive(channel, timeout))
            case ("throw", tag):
                raise ThrownError(tag)
            case ("catch", body, tag, handler):
                try:
                    return (yield from self.evaluate(body, scope))
                except ThrownError as thrown:
                    if str(thrown) != tag:
                        raise
                return (yield from self.evaluate(handler, scope))
            case ("if", condition, if_true, if_false):
                holds = yield from self.evaluate(condition, scope)
                return (yield from self.evaluate(if_true if holds else if_false, scope))
            case ("let", name, value, body):
                bound = {name: (yield from self.evaluate(value, scope))}
                return (yield from self.evaluate(body, scope | bound))
            case ("local", name, body, first, second):
                calls = [("let", name, argument, body) for argument in (first, second)]
                return (yield from self.evaluate(("-", *calls), scope))
        head, *operands = node
        values = []
        for operand in operands:
            values.append((yield from self.evaluate(operand, scope)))
            if (head == "or" and values[-1]) or (head == "and" and not values[-1]):
                break
        return (yield from self.apply(head, values))

    def apply(self, head, values):
        first, last = values[0], values[-1]
        if head == "call":
            scope = {"n": values[1], "x": last}
            return (yield from self.evaluate(self.program.functions[first], scope))
        if head in "+-":
            return wrapped(sum(values) if head == "+" else 2 * first - sum(values))
        if head == "nap":
            yield self.now + max(first, 1), []
        elif head == "say":
            self.trace.append(f"{self.now} {first} {last}")
        elif head == "send":
            self.channels[first].append(last)
        return last
