from actions.greet import run
from shimpz.testing import run_action


def test_greets_by_name():
    # For an Action that calls a provider or asks a person, add replies=[Reply(...)] and answers=[...].
    outcome = run_action(run, {"name": "world"})

    assert outcome.result == {"message": "Hello, world!"}
