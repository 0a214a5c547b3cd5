"""The actions, as the numbers that the state holds."""

NOTHING, ATTACK, RELOAD, SET_UP, MOVE, TAKE_COVER, SMOTHER, FIRST_AID, SERVE_GUN, GIVE_UP = range(10)
