"""Whole fights. One model serves duels, skirmishes and runs of scenes.

State is held as [fighter, trial]. A turn has one slot for each action, in order of initiative; masks pick
out who acts and who is hit in each trial. What cannot change in a given fight is left out of its state.
"""
