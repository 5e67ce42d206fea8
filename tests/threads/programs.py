"""Seeded random programs with threads, as nested tuples. Every value is an integer."""

import random

TAGS = ["red", "blue"]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.functions = {}
        for number in range(self.random.randint(1, 4)):
            self.functions[f"f{number}"] = self.function(f"f{number}")
        count = self.random.choice([2, 3, 4, 5, 5, 13])
        threads = [("do", *(self.guarded([], 4) for _ in range(3))) for _ in range(count)]
        self.main = ("threads", *threads)

    def function(self, name):
        """Makes a function body that counts n down by tail calls.

        Its other calls go only to earlier functions.
        """
        again = ("call", name, ("+", "n", -1), self.expression(["n", "x"], 3))
        if self.random.random() < 0.3:
            again = ("catch", self.expression(["n", "x"], 2), self.random.choice(TAGS), again)
        return ("if", "n", again, self.expression(["x"], 2))

    def guarded(self, names, depth):
        body = self.expression(names, depth)
        if self.random.random() < 0.97:
            for tag in TAGS:
                body = ("catch", body, tag, -1)
        return body

    def expression(self, names, depth):
        rng = self.random
        if depth == 0:
            return rng.choice([*names, *names, 0, 1, 2, 3, 2_000_000_000])

        def parts(count):
            return [
                self.expression(names, max(rng.randrange(depth), rng.randrange(depth)))
                for _ in range(count)
            ]

        self.names += 1
        name = f"v{self.names}"

        def expression_with_name():
            return self.expression([*names, name], depth - 1)

        choices = [
            (4, lambda: ("nap", rng.choice([0, 1, 5, 5, 10, 25]), *parts(1))),
            (4, lambda: ("say", self.names, *parts(1))),
            (3, lambda: (rng.choice(["+", "-", "and", "or", "do"]), *parts(rng.randint(2, 4)))),
            (2, lambda: ("if", *parts(3))),
            (2, lambda: ("let", name, *parts(1), expression_with_name())),
            (1, lambda: ("local", name, expression_with_name(), *parts(2))),
            (2, lambda: ("send", rng.randrange(2), *parts(1))),
            (2, lambda: ("receive", rng.randrange(2), rng.choice([0, 5, 12, 40] * 5 + [None]))),
            (2, lambda: ("catch", *parts(1), rng.choice(TAGS), *parts(1))),
            (0.5, lambda: ("throw", rng.choice(TAGS))),
            (0.3, lambda: ("threads", *(self.guarded(names, depth - 1) for _ in range(2)))),
        ]
        if self.functions:
            callee = rng.choice(list(self.functions))
            choices.append((4, lambda: ("call", callee, rng.randrange(3), *parts(1))))
        weights, makers = zip(*choices, strict=True)
        return rng.choices(makers, weights)[0]()

    def text(self):
        definitions = [
            f"(def ({name} n x) {source(body)})" for name, body in self.functions.items()
        ]
        main = f"(catch (catch (say 0 {source(self.main)}) red (pr 'red)) blue (pr 'blue))"
        return "\n".join([_PRELUDE, *definitions, f"(simulate '((end 9000)) (fn () {main}))"])


_PRELUDE = """(def (say label value) (pr (clock) " " label " " value) value)
(def (nap time value) (sleep time) value)
(def (send channel value) (channel-send channel value) value)
(def (receive channel timeout) (let it (channel-receive channel timeout) (if (nil? it) -5 it)))
(def (mix values) (accumulate (fn (sum value) (+ (* 3 sum) value)) 0 values))"""


def source(node):
    if not isinstance(node, tuple):
        return "nil" if node is None else str(node)
    head, *rest = node
    parts = [source(child) for child in rest]
    if head == "local":
        name, body, first, second = parts
        return f"(do (def (g{name} {name}) {body}) (- (g{name} {first}) (g{name} {second})))"
    if head == "threads":
        return f"(mix (run-threads {' '.join(parts)}))"
    return "(" + " ".join(parts if head == "call" else [head, *parts]) + ")"
