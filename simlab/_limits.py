"""Limits on input, set well above real use. docs/limits.md says how they are counted."""

from dataclasses import dataclass

from simlab._errors import StudyError


@dataclass(frozen=True)
class Limit:
    most: int
    of: str
    remedy: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            shown = f"{int(amount):,}" if amount < 1e24 else "that"
            raise StudyError(f"{shown} is over the limit of {self.most:,} {self.of}; {self.remedy}")


TOML_BYTES = Limit(1_000_000, "bytes in a TOML file", "move long tables to a sheet")
TOML_DEPTH = Limit(
    50, "parts in a TOML key, or brackets inside one another", "flatten what is nested too deeply"
)
SHEET_BYTES = Limit(10_000_000, "bytes in a sheet's file", "save the one table that simlab needs on its own")
UNPACKED_BYTES = Limit(50_000_000, "bytes in an unpacked workbook", "save the one table on its own")
SHEET_CELLS = Limit(2_000_000, "cells in a sheet", "delete the rows and columns beyond the table")
SHEET_ROWS = Limit(10_000, "filled rows in a sheet", "keep the ones that the study needs")
SHEET_COLUMNS = Limit(1_000, "filled columns in a sheet", "delete the ones that simlab does not read")
INCLUDED_FILES = Limit(100, "included files", "merge some of them")
DIE_SIDES = Limit(10_000, "sides on a die", "use a smaller die")
DICE_COUNT = Limit(100, "dice in one roll", "roll fewer dice")
EXPLODING_DICE = Limit(40, "exploding dice in one roll", "roll fewer dice")
DIE_RESULTS = Limit(50_000, "possible results of one roll", "use fewer or smaller dice")
POOL_SIZE = Limit(10_000, "for dice x sides (x dice kept, if some are dropped)", "roll fewer or smaller dice")
KEPT_SIDES = Limit(200, "sides when several dice are kept", "keep one die, or use smaller dice")
EXPLOSIONS = Limit(100, "explosions of one die", "explode on fewer faces")
DICE_TEXT = Limit(500, "characters of dice notation", "write a die like 3d6+1, or a list of faces")
DICE_NESTING = Limit(20, "brackets inside one another in dice notation", "write the roll more simply")
DICE_WORK = Limit(2_000_000, "steps to work out one roll", "roll fewer or smaller dice")
SWEEP_ROWS = Limit(1_000_000, "rows in a sweep", "drop an axis, or split the study")
TUNED_VALUES = Limit(1_000_000, "values to try in [tune]", "narrow a span, or give it a step")
SWEPT_RESULTS = Limit(2_000_000, "results among the dice of one axis", "sweep fewer or smaller dice")
AUDIT_ITEMS = Limit(200, "items in a list of [audit]", "keep the ones that matter most")
AUDIT_WEAPONS = Limit(200, "weapons in an audit", "list some of them as weapons, under [audit]")
REBALANCED_WEAPONS = Limit(
    40, "weapons in one rebalancing", "list some of them as weapons, under [rebalance]"
)
REBALANCED_VALUES = Limit(1_000, "values of one key in [rebalance]", "narrow the span, or give it a step")
PRICED_ENTRIES = Limit(200, "entries to price", "list some of them as names, under [price]")
ENCOUNTERS = Limit(2_000, "pairs of an enemy and a party", "list fewer enemies, or sweep less")
BOOK_DICE = Limit(8, "dice in a book", "make a book for some of them")
BOOK_ENTRIES = Limit(500, "entries in a table of a book", "leave the table out, with [book] without")
BOOK_ODDS = Limit(2_000, "figures in a book's table of odds", "sweep fewer values")
CHARACTERS = Limit(9, "characters in a ladder", "keep the ones that players will meet")
LOOKUP_ROWS = Limit(50_000, "rows in a look-up", "sweep fewer values")
FIGHTERS = Limit(20, "fighters on a side", "lower a count, or split the fight")
TRIALS = Limit(100_000_000_000, "trials", "use fewer, or the exact engine")
TURNS = Limit(100_000, "turns", "lower max_turns")
JOBS = Limit(256, "jobs", "use fewer, or a Dask cluster")
NUMBER = Limit(1_000_000, "for the size of a number", "scale the game's numbers down")
GAME_FILES = Limit(20, "game files that extend one another", "merge some of them")
GAME_ITEMS = Limit(200, "names in one table of a game file, other than its entries", "use fewer")
GAME_LINES = Limit(3_000, "lines of rules in a game file", "put what is repeated in a formula")
GAME_DICE = Limit(1_000_000, "steps to list the different dice of a game file", "use fewer or smaller dice")
GAME_VALUES = Limit(2_000, "values that a fighter or a scene has, with what they hold", "use fewer columns")
GAME_SIZE = Limit(50_000, "terms in all the rules of one analysis, written out", "use fewer or simpler ones")
RULE_LINE = Limit(1_000, "characters in a line of a rule", "give parts of it names, on lines of their own")
RULE_LINES = Limit(1_000, "lines in a rule", "split it into actions and formulas")
RULE_DEPTH = Limit(
    80,
    "levels of blocks, terms and formulas inside one another",
    "give parts of it names, or use a list in place of many elif",
)
LOOP_DEPTH = Limit(6, "loops inside one another", "use a pool in place of the inner loop")
RULE_SIZE = Limit(
    30_000, "terms in a rule, with its formulas and loops written out", "use fewer or simpler ones"
)
RULE_VALUE = Limit(2_000_000_000, "for the size of a value in a rule", "hold it down with min and max")
ROUNDS = Limit(1_000, "rounds of one loop", "make sure that it stops, and sooner")
NESTED_ROUNDS = Limit(5_000, "rounds of loops inside one another", "use a pool in place of the inner loop")
POOL = Limit(200, "dice in a pool", "hold its size down with min")
POOL_FACES = Limit(
    2_500, "for dice x sides in a named pool that is read die by die", "read it once, without a name"
)
POOL_WORK = Limit(
    3_000_000, "steps to work out every size and die that one pool may have", "let less of it vary"
)
VARYING_SIDES = Limit(120, "sides of a d(n) whose n varies", "hold n down with min")
VARYING_DICE = Limit(2_000, "different dice that one pool may be of", "add the number after the roll")
ACTIONS = Limit(20, "actions in one go", "use repeat inside one action")
NAME_LENGTH = Limit(200, "characters in a name", "shorten it")

# The workbench shows or keeps this many, and leaves out the rest.
LAB_WEAPONS = 24
LAB_GRID_ROWS = 100
LAB_UNDO_STEPS = 200
