from tests.reliability.campaign import EAGER, LEVELS, campaign


def test_kills_under_load_lose_and_double_nothing_and_leave_no_turn_waiting(folder, serve):
    turns, _ = campaign(serve(folder, prefix=EAGER), kills=5, seed=1)
    assert turns >= len(LEVELS)
