"""Every built-in policy written out plainly, one round at a time, with no shortcut."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.noise import Noise


def best_arm(row):
    return row.index(max(row))


def proportional(one, other):
    ratios = {x / y if y else None for x, y in zip(one, other, strict=True) if x or y}
    return len(ratios) <= 1 and None not in ratios and 0 not in ratios


def splitmix(seed, t):
    word = (seed + t * 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return ((word ^ word >> 31) >> 11) / 2**53


class Plain:
    """Keeps t, T_a, the sums of rewards and L(f). `decide` gives an arm and the name of its branch."""

    def __init__(
        self, table, sigma2=1, bernoulli=False, truth=0, seed=0, psi="paper", ties=None, **parameters
    ):
        self.rows = [list(table.row(f)) for f in range(table.shape[0])]
        self.floats = [list(map(float, row)) for row in self.rows]
        self.F, self.A = range(table.shape[0]), range(table.shape[1])
        self.best, self.top = list(map(best_arm, self.rows)), list(map(max, self.rows))
        self.sigma2, self.bernoulli, self.truth, self.seed = Fraction(sigma2), bernoulli, truth, seed
        noise = Noise("bernoulli" if bernoulli else "gaussian", Fraction(sigma2))
        self.programs, self.parameters = Programs(table, noise, psi, ties=ties), parameters
        self.last_arm = 0
        self.t, self.T, self.sums, self.L = (
            1,
            [0 for _ in self.A],
            [0.0 for _ in self.A],
            [0.0 for _ in self.F],
        )
        self.branches = Counter()

    def choose(self):
        arm, branch = self.decide()
        if branch:
            self.branches[branch] += 1
        return arm

    def report(self, arm, reward):
        self.t += 1
        self.last_arm = arm
        self.T[arm] += 1
        self.sums[arm] += reward
        for f in self.F:
            self.L[f] += self.loss(self.floats[f][arm], reward)

    def loss(self, mean, reward):
        return (mean - reward) ** 2

    def gamma(self, f):
        return self.programs.own_gamma(f).vector

    def track(self, pi):
        return min(self.A, key=lambda a: self.T[a] / pi[a] if pi[a] else math.inf)

    def radius(self, arm):
        return math.sqrt(2 * self.sigma2 * math.log(self.t**2) / self.T[arm])


class Crop(Plain):
    """Algorithm 1, line by line, with the rules for tied best arms. It keeps F_t, f_bar and pi of the last round."""

    def gamma(self, f):
        return self.programs.gamma(f).vector

    def best_arms(self, f):
        return [a for a in self.A if self.rows[f][a] == self.top[f]]

    def decide(self):
        t, L, sigma2, given = self.t, self.L, float(self.sigma2), self.parameters
        alpha, alpha_ring = given.get("alpha", 2), given.get("alpha_ring", 3)
        z, z_ring = given.get("z", len(self.F)), given.get("z_ring", len(self.F))
        # Line 2
        F_t = [f for f in self.F if L[f] - min(L) <= 4 * sigma2 * math.log(z * t**alpha)]
        self.F_t, self.f_bar, self.pi = F_t, None, None
        # Lines 3 to 6
        shared = [a for a in self.A if all(self.rows[f][a] == self.top[f] for f in F_t)]
        if shared:
            return self.last_arm if self.last_arm in shared else shared[0], "exploit"
        leader = min(F_t, key=lambda f: (L[f], self.best[f]))
        telling = [a for a in self.best_arms(leader) if any(self.rows[f][a] != self.top[leader] for f in F_t)]
        if telling and len(self.best_arms(leader)) > 1:
            return min(telling, key=lambda a: self.T[a]), "tie"
        beta_ring = math.inf if t == 1 else 4 * sigma2 * math.log(z_ring * math.log2(t) ** alpha_ring)
        # Line 7
        B = sorted({(self.best[f], self.top[f]) for f in F_t})
        # Line 8
        optimistic = max(B, key=lambda pair: pair[1])
        F_optimistic = [f for f in F_t if (self.best[f], self.top[f]) == optimistic]
        if self.best[leader] != optimistic[0]:
            tied = [
                f
                for f in F_t
                if self.top[f] == self.top[leader] and self.best[leader] in self.best_arms(f)[1:]
            ]
            F_t = [f for f in F_t if f not in tied or L[f] - L[leader] <= beta_ring]
            B = sorted({(self.best[f], self.top[f]) for f in F_t})
        # Line 9
        pessimistic = min((pair for pair in B if pair[0] != optimistic[0]), key=lambda pair: pair[1])
        F_pessimistic = [f for f in F_t if (self.best[f], self.top[f]) == pessimistic]
        f_bar = min(F_pessimistic, key=lambda f: L[f])
        # Line 10
        F_ring = [f for f in F_pessimistic if L[f] - L[f_bar] <= beta_ring]
        # Lines 11 and 12
        if any(not self.proportional(f, g) for f in F_ring for g in F_ring):
            pi, branch = self.programs.phi(f_bar).vector, "conflict"
        # Lines 13 and 14
        elif all(self.information(f_bar, f) >= 1 for f in F_optimistic):
            pi, branch = self.gamma(f_bar), "feasible"
        # Lines 15 to 17
        else:
            pi, branch = self.programs.psi(f_bar).vector, "fallback"
        # Line 18
        self.f_bar, self.pi = f_bar, pi
        return self.track(pi), branch

    @cache  # noqa: B019
    def proportional(self, f, g):
        return proportional(self.gamma(f), self.gamma(g))

    @cache  # noqa: B019
    def information(self, f, g):
        return sum(
            self.gamma(f)[a] * (self.rows[f][a] - self.rows[g][a]) ** 2 / (2 * self.sigma2) for a in self.A
        )


class Ucb(Plain):
    def decide(self):
        if 0 in self.T:
            return self.T.index(0), None
        return max(self.A, key=lambda a: self.sums[a] / self.T[a] + self.radius(a)), None


class StructuredUcb(Ucb):
    def decide(self):
        intervals = [(a, self.sums[a] / self.T[a], self.radius(a)) for a in self.A if self.T[a]]
        kept = [f for f in self.F if all(abs(self.floats[f][a] - mean) <= r for a, mean, r in intervals)]
        if not kept:
            return super().decide()
        return self.best[min(kept, key=lambda f: (-self.top[f], self.best[f]))], None


class Thompson(Plain):
    """The rows lie along the draw's range in the order of their best arms."""

    def loss(self, mean, reward):
        if not self.bernoulli:
            return (mean - reward) ** 2 / (2 * self.sigma2)
        chance = mean if reward else 1 - mean
        return -math.log(chance) if chance else math.inf

    def decide(self):
        weights = [math.exp(min(self.L) - loss) for loss in self.L]
        left = splitmix(self.seed, self.t) * sum(weights)
        for f in sorted(self.F, key=lambda f: self.best[f]):
            left -= weights[f]
            if left < 0:
                break
        return self.best[f], None


class Ids(Thompson):
    """The definitions in rationals, from the float weights of the rows. Ratios within 10⁻⁹ count as equal."""

    def decide(self):
        behind = [loss - min(self.L) for loss in self.L]
        weights = {f: Fraction(math.exp(-behind[f])) for f in self.F if behind[f] < 40}
        groups = [[f for f in weights if self.best[f] == a] for a in {self.best[f] for f in weights}]
        if len(groups) == 1:
            return self.best[groups[0][0]], None

        def mass(rows):
            return sum(weights[f] for f in rows)

        def mean(rows, a):
            return sum(weights[f] * self.rows[f][a] for f in rows) / mass(rows)

        top = sum(weights[f] * self.top[f] for f in weights) / mass(weights)
        means = [mean(weights, a) for a in self.A]
        regret = [top - means[a] for a in self.A]
        if 0 in regret:
            return regret.index(0), None
        gain = [sum(mass(g) * (mean(g, a) - means[a]) ** 2 for g in groups) / mass(weights) for a in self.A]
        mixtures = [(a, a, 0) for a in self.A if gain[a]]
        for a, b in product(self.A, self.A):
            if regret[a] < regret[b] and gain[a] < gain[b]:
                q = regret[a] / (regret[b] - regret[a]) - 2 * gain[a] / (gain[b] - gain[a])
                if 0 < q < 1:
                    mixtures.append((a, b, q))

        def ratio(a, b, q):
            return ((1 - q) * regret[a] + q * regret[b]) ** 2 / ((1 - q) * gain[a] + q * gain[b])

        best = mixtures[0]
        for mixture in mixtures:
            if ratio(*mixture) < (1 - Fraction(1, 10**9)) * ratio(*best):
                best = mixture
        self.regret, self.gain, self.ratio = regret, gain, ratio(*best)
        a, b, q = best
        return b if splitmix(self.seed, self.t) < q else a, None


class Ossb(Plain):
    s = 0

    @cache  # noqa: B019
    def gamma(self, f):
        """With one pull of each arm on which a competing row rules out a reward."""
        gamma, row = list(super().gamma(f)), self.rows[f]
        for g, other in enumerate(self.rows):
            agrees = all(other[a] == row[a] for a in self.A if row[a] == self.top[f])
            for a in self.A:
                if self.bernoulli and agrees and self.top[g] > self.top[f] and row[a] != other[a] in (0, 1):
                    gamma[a] = gamma[a] or Fraction(1, 100)
        return gamma

    def decide(self):
        epsilon, margin = (
            self.parameters.get("epsilon", 1 / (2 * len(self.A))),
            self.parameters.get("margin", 0),
        )
        f = min(self.F, key=lambda f: (self.L[f], self.best[f]))
        if all(self.T[a] >= (1 + margin) * self.gamma(f)[a] * math.log(self.t) for a in self.A):
            return self.best[f], "exploit"
        self.s += 1
        if min(self.T) <= epsilon * self.s:
            return self.T.index(min(self.T)), "estimate"
        return self.track(self.gamma(f)), "explore"


class Oracle(Plain):
    def decide(self):
        gamma = self.gamma(self.truth)
        if any(gamma[a] > 0 and self.T[a] <= gamma[a] * math.log(self.t) for a in self.A):
            return self.track(gamma), "explore"
        return self.best[self.truth], "exploit"


class UcbThenOracle(Ucb):
    """UCB, and then a new oracle that has seen nothing."""

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.oracle = Oracle(*arguments, **keywords)
        gaps = [self.top[self.truth] - mean for mean in self.rows[self.truth]]
        c = float(sum(gap * pulls for gap, pulls in zip(gaps, self.gamma(self.truth), strict=True)))
        epsilon = float(self.parameters.get("epsilon") or min([gap for gap in gaps if gap] or [1]))
        last = max((t for t in range(1, 10**4) if epsilon * t <= c * math.log(t)), default=0)
        self.switch = self.parameters.get("switch", last)

    def decide(self):
        if self.t <= self.switch:
            return super().decide()[0], "ucb"
        return self.oracle.decide()

    def report(self, arm, reward):
        if self.t > self.switch:
            self.oracle.report(arm, reward)
        super().report(arm, reward)


class GreedyMab(Plain):
    """A generator of (arm, branch), which reads each reward from `self.last`."""

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.decide = self.phases().__next__

    def report(self, arm, reward):
        self.last = reward

    def phases(self):
        common = [x for x in self.A if all(self.rows[f][x] == self.top[f] for f in self.F)]
        while common:
            yield common[0], "exploit"
        for i in range(1, 7):
            phase = self.phase(self.repeats(2 ** (2**i)))
            for _ in range(2 ** (2**i)):
                yield next(phase)

    def phase(self, repeats):
        live, seen = list(self.F), []
        while live:
            x, total = self.greedy(live), 0.0
            for _ in range(repeats):
                yield x, "explore"
                total += self.last
            y = min(sorted({row[x] for row in self.rows}), key=lambda value: abs(value - total / repeats))
            live = self.survivors(live, x, y)
            seen.append((x, y))
        while True:
            yield max(seen, key=lambda pair: pair[1])[0], "exploit"

    def survivors(self, live, x, y):
        return [f for f in live if self.rows[f][x] == y != self.top[f]]

    def blocks(self, live, x):
        return [self.survivors(live, x, y) for y in {self.rows[f][x] for f in live}]

    def greedy(self, live):
        def score(x):
            sizes = list(map(len, self.blocks(live, x)))
            return max(sizes), sum(sizes)

        return min(self.A, key=score)

    def depth(self, live):
        return 1 + max(map(self.depth, self.blocks(live, self.greedy(live)))) if live else 0

    def repeats(self, length):
        least = min(abs(f[x] - g[x]) for f in self.rows for g in self.rows for x in self.A if f[x] != g[x])
        scale = (self.parameters["b"] ** 2 if "b" in self.parameters else self.sigma2) / least**2
        if "size" not in self.parameters:
            return math.ceil(8 * scale * math.log(2 * self.depth(list(self.F)) * length))
        logs = math.log(self.parameters["size"]) + math.log(math.log(len(self.F)))
        return math.ceil(32 * scale * logs * math.log(length))


REFERENCES = {
    "crop": Crop,
    "greedy-mab": GreedyMab,
    "ucb": Ucb,
    "ucb-s": StructuredUcb,
    "thompson": Thompson,
    "ids": Ids,
    "ossb": Ossb,
    "oracle": Oracle,
    "ucb-then-oracle": UcbThenOracle,
}
