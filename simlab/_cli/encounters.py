"""`simlab encounters`."""

from simlab._advice.encounters import columns, encounters_of, notes_on, readable_table, sentences
from simlab._balance.game_questions import study_of
from simlab._cli.options import OptionalStudy, Output, Plugins, Sampling, Workers
from simlab._cli.showing import Shown, show
from simlab._errors import StudyError


def encounters(
    study: OptionalStudy = None, *, sampling: Sampling, workers: Workers, plugins: Plugins, output: Output
) -> None:
    """Find how many of each enemy make an easy, moderate, hard or deadly fight.

    The study's red squad is the party, and the enemies are the game's profiles or those in [encounters].
    """
    if study is None and plugins.game is None:
        raise StudyError("name a STUDY whose red squad is the party, or a game with --game")
    found = encounters_of(sampling.applied(study_of(study or {})))
    show(output, [Shown(columns(found), readable_table(found))], sentences(found), notes_on(found))
