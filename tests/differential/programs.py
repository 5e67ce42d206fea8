"""Random programs that always end. Most are well typed for a long way, and some then fail."""

import random

INT, LIST, TEXT, DICT, FUNCTION = KINDS = ("int", "list", "text", "dict", "function")
LITERALS = {
    INT: [
        "0",
        "1",
        "2",
        "3",
        "7",
        "-1",
        "31",
        "32",
        "127",
        "128",
        "-129",
        "40000",
        "INT_MIN",
        "INT_MAX",
        "0x40000000",
    ],
    LIST: ["nil", "'(1 2 3)", "'(5)", "(list 4 -4 0x7FFFFFFF)"],
    TEXT: ['""', '"a"', '"a,b,c"', '"\\377 12"'],
    DICT: ["nil", "(dict-create (cons 'b 1) (cons 2 2) (cons \"c\" 3) (cons 'm 4))"],
    FUNCTION: ["abs", "~", "(fn (x) x)", "(fn (... r) (len r))", "-"],
}
KEYS = ["'a", "'b", "'m", "'z", "2", "0x50000000", '"c"', "{int}"]
# A name in braces stands for an expression of that kind; `same` is the kind being made.
SHAPES = {
    INT: [
        *(
            f"({operator} {{int}} {{int}})"
            for operator in ("+", "-", "*", "&", "|", "^", "max", "min")
        ),
        *("(+ {int} {int} {int})", "(- {int})", "(/ {int} (| {int} 1))", "(% {int} 7)"),
        *("(<< {int} (& {int} 63))", "(>> {int} 3)", "(len {list})", "(strlen {text})"),
        *("({function} {int})", "(apply {function} (list {int}))", "(atoi {text} 10)"),
        *("(or (dict-get {dict} {key}) 0)", "(default-avl-get {dict} {key} {int})"),
        *("(accumulate (fn (a b) (- b a)) {int} {list})", "(car (cons {int} {any}))"),
        *("(tuple-index (tuple-make {any} {int} {any}) 1)", "(or (nth {list} 1) 9)"),
    ],
    LIST: [
        *(
            "(cons {int} {list})",
            "(list {int} {int})",
            "(map {function} {list})",
            "(reverse {list})",
        ),
        *("(filter {function} {list})", "(sort {list} <)", "(head (append {list} {list}) 6)"),
        *("(split-bytes {text})", "(apply list {list})", "(apply rest-of (cons {int} {list}))"),
        *("(rest-of {int} {int})", "(nth-cdr {list} 1)", "(append nil {list})"),
    ],
    TEXT: [
        *("(substr (strcat {text} {text}) 1 9)", "(itoa {int} 16)", "(itob {int} 2)"),
        *("(snprint 20 -1 {list})", '(strjoin (strsplit {text} ",") "-")'),
    ],
    DICT: [
        "(dict-set {dict} {key} {int})",
        "(dict-set {dict} 'b {int})",
        "(dict-remove {dict} {key})",
    ],
    FUNCTION: ["(fn ({new}) {int})"],
}
FOR_ANY_KIND = [
    *("(if {truth} {same} {same})", "(do (print {shown}) {same})", "(do {any} {same})"),
    *("(catch {same} out {same})", "(catch (if {truth} (throw out) {same}) out {same})"),
]
TRUTHS = [
    *(f"({operator} {{int}} {{int}})" for operator in ("<", "<=", "=", "!=", ">=", ">", "eq?")),
    *("(< {int} {int} {int})", "(and {truth} {truth})", "(or {truth} {truth})", "(not {truth})"),
    *("{int}", "{list}", "(nil? {list})", "(eq? {text} {text})", "(equal? {list} {list})"),
    *("(int? {any})", "(cons? {any})", "(fn? {any})"),
    *("(keeps? {keeper} {list})", "(twice-same? {keeper} {list})", "(holds? {any})"),
]
# Each function returns its list or a copy. `eq?` must tell which at every level of optimisation.
KEEPERS = [
    *("(fn (l) (apply list l))", "(fn (l) (apply rest-of (cons 0 l)))", "reverse", "(fn (l) l)"),
    *("(fn (l) (append nil l))", "(fn (l) (append l nil))", "(fn (l) (car (rest-of 0 l)))"),
    *("(fn (l) (and l (cons (car l) (cdr l))))", "(fn (l) (and l (tuple-with l 0 (car l))))"),
    *("(fn (l) (dict-get (dict-set nil 'k l) 'k))", "(fn (l) (rest-of 0 1 2))"),
]
PRELUDE = [
    *("(def (read-late) last-set)", "(def-syntax late (read-late))"),
    "(def (rest-of first ... rest) rest)",
    "(def (keeps? f l) (eq? l (f l)))",
    "(def (twice-same? f l) (eq? (f l) (f l)))",
    "(def (holds? x) (def (get) x) (eq? get get))",
]
FAULTS = [
    "{any}",
    "(car {list})",
    "(/ {int} {int})",
    "(throw out)",
    "(apply {function} nil)",
    "late",
]


class Program:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.functions = []
        self.names = 0
        self.fault_rate = self.rng.choice([0, 0, 0.005, 0.03])

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def fill(self, shape, same, scope, depth):
        """Fills the holes of `shape`.

        It sometimes repeats an expression, to exercise the passes that look for repeated code.
        """
        text, *holes = shape.split("{")
        made = {}
        for hole in holes:
            kind, rest = hole.split("}", 1)
            kind = {
                "same": same,
                "any": self.rng.choice(KINDS),
                "shown": self.rng.choice(KINDS[:4]),
            }.get(kind, kind)
            if kind == "new":
                scope = [*scope, (self.name("x"), INT)]
                piece = scope[-1][0]
            elif kind == "keeper":
                piece = self.rng.choice(KEEPERS)
            elif kind == "key":
                piece = self.fill(self.rng.choice(KEYS), same, scope, depth - 1)
            elif kind == "truth":
                choices = TRUTHS if depth > 0 else ["{int}"]
                piece = self.fill(self.rng.choice(choices), same, scope, depth - 1)
            elif kind in made and self.rng.random() < 0.2:
                piece = made[kind]
            else:
                piece = made[kind] = self.expression(
                    kind, scope, self.rng.randint(min(0, depth - 1), depth - 1)
                )
            text += piece + rest
        return text

    def expression(self, kind, scope, depth):
        rng = self.rng
        if rng.random() < self.fault_rate:
            return self.fill(rng.choice(FAULTS), kind, scope, depth)
        if depth <= 0:
            variables = [name for name, variable_kind in scope if variable_kind == kind]
            return rng.choice(variables if variables and rng.random() < 0.7 else LITERALS[kind])
        callees = [function for function in self.functions if function[1] == kind]
        roll = rng.random()
        if roll < 0.25 and callees:
            name, _, parameters = rng.choice(callees)
            return self.fill(f"({name} {' '.join(parameters)})", kind, scope, depth)
        if roll < 0.4:
            return f"(do {self.body(kind, scope, depth - 1)})"
        return self.fill(
            rng.choice(FOR_ANY_KIND if roll < 0.55 else SHAPES[kind]), kind, scope, depth
        )

    def body(self, kind, scope, depth):
        forms, known = [], len(self.functions)
        for _ in range(self.rng.randint(0, 3)):
            if depth > 0 and self.rng.random() < 0.25:
                forms.append(self.define(scope, depth - 1))
            else:
                scope = list(scope)  # `bind` appends to the scope, so copy the caller's list.
                forms.append(self.bind("v", scope, depth))
        forms.append(self.expression(kind, scope, depth))
        del self.functions[known:]
        return " ".join(forms)

    def bind(self, prefix, scope, depth):
        name, kind = self.name(prefix), self.rng.choice([INT, *KINDS])
        form = f"(set {name} {self.expression(kind, scope, depth)})"
        scope.append((name, kind))
        return form

    def define(self, scope, depth):
        """Defines a plain function, or a recursive one that counts down, by a tail call or not."""
        name, kind = self.name("f"), self.rng.choice([INT, *KINDS])
        own = [
            (self.name("p"), self.rng.choice([INT, *KINDS])) for _ in range(self.rng.randint(0, 3))
        ]
        names = [parameter for parameter, _ in own]
        holes = [f"{{{parameter_kind}}}" for _, parameter_kind in own]
        body = self.body(kind, scope + own, depth)
        if self.rng.random() < 0.4:
            steps = [
                self.rng.choice([parameter, hole])
                for parameter, hole in zip(names, holes, strict=True)
            ]
            again = self.fill(f"({name} (- n{name} 1) {' '.join(steps)})", kind, scope + own, 2)
            again = self.rng.choice([again, f"(car (list {again}))"])
            body = f"(if (<= n{name} 0) (do {body}) {again})"
            names, holes = [f"n{name}", *names], [self.rng.choice(["2", "(& {int} 3)"]), *holes]
        self.functions.append((name, kind, holes))
        return f"(def ({name} {' '.join(names)}) {body})"

    def text(self):
        forms, scope = list(PRELUDE), []
        for _ in range(self.rng.randint(5, 14)):
            roll = self.rng.random()
            if roll < 0.35:
                forms.append(self.define(scope, 3))
            elif roll < 0.55:
                forms.append(self.bind("g", scope, 3))
            elif roll < 0.6 and scope:
                name, kind = self.rng.choice(scope)
                forms.append(f"(set {name} {self.expression(kind, scope, 2)})")
            elif roll < 0.7:
                forms.append(self.fill("(pr {truth} {truth})", INT, scope, 2))
            else:
                forms.append(self.fill("(pr {shown} {int})", INT, scope, 5))
        forms.append("(set last-set 1)")
        return "\n".join(forms) + "\n"
