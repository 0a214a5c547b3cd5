"""Small random games that use much of the combat layer at once, each with a study that can be solved."""

from random import Random

BOTH, ALONE = ("actor", "target"), ("actor",)
ROLLS = (
    "p = pool(2, d2)\nreturn count(p >= 2)",
    "p = pool(who.charge, d2)\nreturn highest(p)",
    "n = 0\nrepeat who.charge:\n    n += who.skill\nreturn n",
    "return d2 - who.marked",
)
ARMS = {
    "columns": {"arms": {"power": {"type": "whole", "otherwise": "guard"}, "damage": "d2"}},
    "arms": {"club": {"damage": "d2+skill"}, "pike": {"power": 2}},
}
LUCK = {"luck": {"uses": ["sure hit"], "policies": {"never": {}}}}


class RandomGame:
    """`who` are the names of the fighters whom a piece of a rule may mention."""

    def __init__(self, seed):
        self.chance = Random(seed)
        self.pick, self.has_phases = self.chance.choice, self.one_in(5)
        self.is_declared = not self.has_phases and self.one_in(3)
        self.plays_best = not self.has_phases and self.one_in(4)
        self.formulas = {}
        for number in range(3):
            self.formulas[f"term{number}(who)"] = "return " + self.sum(
                ("who", "actor")[: self.pick([1, 1, 2])], 1
            )

    def one_in(self, count):
        return self.chance.randrange(count) == 0

    def fighter(self, who):
        if len(who) > 1 and self.one_in(6):
            return f"({self.pick(who)} if {self.plain_test(who)} else {self.pick(who)})"
        return self.pick(who)

    def plain_test(self, who):
        stat = self.pick(["hp", "skill", "charge", "marked"])
        return f"{self.pick(who)}.{stat} {self.pick(['>', '<=', '=='])} {self.pick('012')}"

    def term(self, who, in_rule):
        one, either = self.pick(who), self.fighter(who)
        kinds = [
            [
                f"{either}.{stat}"
                for stat in ("hp", "skill", "guard", "marked", "charge", "might", "left.power")
            ],
            [f"{one}.enemies", f"total({one}.side, other.might)", f"best({one}.enemies, other.skill).hp"],
            [
                "1",
                "min(turn, 2)",
                "tide",
                f"given({one}.might)",
                "phase" if self.has_phases else f"{one}.surprised",
            ],
            [f"power_of({either}.left)", f"power_of({one}.left if {self.plain_test(who)} else {one}.right)"],
        ]
        kinds += [[f'({one}.action == "attack")']] if self.is_declared else []
        kinds += [[name.replace("who", one) for name in self.formulas]] * 2 if self.formulas else []
        kinds += [["x", "d2", f"{either}.left.damage", f"rolled({one})"]] * 2 if in_rule else []
        return self.pick(self.pick(kinds))

    def sum(self, who, depth, in_rule=False):
        if not depth or self.one_in(3):
            return self.term(who, in_rule)
        one, other = (self.sum(who, depth - 1, in_rule) for _ in range(2))
        shapes = ["({} + {})", "({} - {})", "min({}, {})", f"({{}} if {self.plain_test(who)} else {{}})"]
        return self.pick(shapes).format(one, other)

    def lines(self, who, may_nest=True):
        whose, value = self.pick(who), self.sum(who, 1, in_rule=True)
        if may_nest and self.one_in(4):
            heads = self.pick([["repeat 2:"], [f"if {value} > 0:"], ["if d2 == 1:", "else:"]])
            return [line for head in heads for line in (head, "    " + self.lines(who, False)[0])]
        changes = [
            f"x = {value}",
            f"{whose}.charge {self.pick(['=', '+=', '-='])} {value}",
            f"{whose}.marked = {self.pick(['true', 'false', f'odd({value})'])}",
            f"{whose}.hp {self.pick(['-=', '-=', '+='])} odd({value})",
        ]
        changes += [] if self.has_phases else [f"{whose}.hexed = {self.pick('12')}"]
        changes += [f"tide = {value}"] if who == BOTH and not self.has_phases else []
        return [self.pick(changes)]

    def rule(self, who, length=1):
        return "\n".join(["x = 0", *(line for _ in range(length) for line in self.lines(who))])

    def actions(self):
        hits = 'd2 == 1 or spend(actor, "sure hit")' if self.plays_best else "d2 == 1"
        blow = (
            f"\nif {hits}:\n    target.hp -= 1 + odd(x + {self.sum(BOTH, 2, in_rule=True)} + target.charge)"
        )
        attack = {"rule": self.rule(BOTH, self.pick([1, 2, 3])) + blow, "targets": self.pick([1, 1, 2])}
        attack |= {"splash": self.rule(BOTH)} if self.one_in(6) else {}
        trick = {
            "on": self.pick(["enemy", "self"]),
            "when": f"{self.sum(BOTH, 1)} == 1",
            "rule": self.rule(BOTH, 2),
        }
        return ({"trick": trick} if self.one_in(2) else {}) | {"attack": attack}

    def fight(self):
        found = {"out": self.pick(["hp == 0", "hp == 0 or (marked and charge == 2)"])}
        found |= {key: self.rule(ALONE) for key in ("each_action", "start_of_fight") if self.one_in(6)}
        if self.has_phases:
            return found | {"phases": 2, "initiative": self.pick(["0", "skill"])}
        return found | {
            "declared": self.is_declared,
            "initiative": self.pick(["0", "0", "d2", "term0(actor)"]),
            "initiative_ties": self.pick(["by lot", "simultaneous", "simultaneous"]),
            "actions": "1 + (charge > 0)" if self.one_in(6) else 1,
        }

    def game(self):
        might = {"type": "whole", "otherwise": self.pick(["skill + 1", "count(allies, true)"])}
        hands = {hand: {"default": it, "table": "arms"} for hand, it in (("left", "club"), ("right", "pike"))}
        changes = {"skill": self.pick(["-1", "guard"]), "guard": self.pick(["1", "skill"])}
        formulas = {"power_of(arm)": "return arm.power", "odd(n)": "return n - 2 * floor(n / 2)"}
        return ARMS | {
            "fighter": {"max_hp": 2, "skill": 1, "guard": 0, "might": might, **hands},
            "state": {
                "hp": {"start": "max_hp", "from": 0, "to": "max_hp"},
                "charge": {"start": 0, "from": 0, "to": self.pick([2, "min(2, might)"])},
                "marked": {"start": False, "lasts": self.pick(["turn", "life"])},
                "tide": {"start": 0, "from": 0, "to": 1, "shared": True},
                "luck": {"start": 1, "from": 0, "to": 1},
            },
            "conditions": {} if self.has_phases else {"hexed": {"changes": changes}},
            "formulas": self.formulas | formulas | {"rolled(who)": self.pick(ROLLS)},
            "actions": self.actions(),
            "fight": self.fight(),
            "everyone": {key: self.rule(ALONE) for key in ("after_action", "end_of_turn") if self.one_in(4)},
            "spending": LUCK if self.plays_best else {},
        }

    def study(self):
        one, other, third = (
            {"max_hp": self.pick([2, 3]), "skill": self.pick([0, 1, 2]), "left": self.pick(["club", "pike"])}
            for _ in range(3)
        )
        analysis = "duel" if self.plays_best else self.pick(["exchange", "duel", "duel", "skirmish"])
        one |= {"luck_policy": "optimal"} if self.plays_best else {}
        sides = (
            {"red": [one, third], "blue": [other]}
            if analysis == "skirmish"
            else {"attacker": one, "defender": other}
        )
        return {
            "analysis": analysis,
            "scenario": sides,
            "run": {"max_turns": self.pick([1, 2, 3, 9]), "trials": 300},
        }
