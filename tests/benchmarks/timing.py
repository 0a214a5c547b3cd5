import time
from dataclasses import dataclass

SIGMAS = 5


def side_by_side(*contenders, rounds=5):
    """The best time and the last answer of each. They take turns, so that a slow spell falls on all."""
    times, answers = [float("inf")] * len(contenders), [None] * len(contenders)
    for _ in range(rounds):
        for place, contender in enumerate(contenders):
            began = time.perf_counter()
            answers[place] = contender()
            times[place] = min(times[place], time.perf_counter() - began)
    return times, answers


def check_agreement(row, peer, trials):
    """A peer's estimates from `trials` trials must match a sampled row, to within their joint error."""
    for name, value in peer.items():
        own_error = (row[f"{name}_high"] - row[f"{name}_low"]) / (2 * 1.96)
        if abs(value - row[name]) > SIGMAS * own_error * (1 + row["trials"] / trials) ** 0.5:
            raise AssertionError(f"{name}: simlab has {row[name]}, the peer {value}")


def duration(seconds):
    size, unit = next(
        (size, unit)
        for size, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"), (0, ""))
        if seconds >= size
    )
    return f"{seconds / size:.3g} {unit}" if size else f"{seconds * 1e9:.2f} ns"


@dataclass
class Result:
    work: str
    peer: str
    ours: str
    theirs: str
    ratio: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @classmethod
    def faster(cls, work, peer, ours, theirs, target=None):
        return cls(work, peer, duration(ours), duration(theirs), theirs / ours, at_least=target)

    @classmethod
    def slower(cls, work, peer, ours, theirs, target=None):
        return cls(work, peer, duration(ours), duration(theirs), ours / theirs, at_most=target)

    def __str__(self):
        target = verdict = ""
        if self.at_least or self.at_most:
            target = f"at least {self.at_least}" if self.at_least else f"at most {self.at_most}"
            met = self.ratio >= self.at_least if self.at_least else self.ratio <= self.at_most
            verdict = "met" if met else "**missed**"
        ratio = (
            "" if self.ratio is None else f"{self.ratio:,.0f}" if self.ratio >= 100 else f"{self.ratio:.3g}"
        )
        return f"| {' | '.join([self.work, self.peer, self.ours, self.theirs, ratio, target, verdict])} |"
