"""The checker's verdict on random programs is the model's. CHECKER_SEEDS asks for more of them."""

import os
from random import Random

import pytest
from checking import assert_clean, build, check, reports
from model import RANKS, Maker, Model, as_text, without_one_synchronisation

SEEDS = range(int(os.environ.get("CHECKER_SEEDS", "24")))


@pytest.fixture(scope="module")
def interpreters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interpreters")
    return {
        True: build("mpicc", "interpreter.c", folder / "instrumented", "--check"),
        False: build("mpicc", "interpreter.c", folder / "plain"),
    }


def make(seed):
    random = Random(seed)
    is_exact, sees_memory = seed % 4 != 3, seed % 3 != 2
    correct = Maker(random, signals_through_memory=not is_exact).steps
    return correct, without_one_synchronisation(random, correct), is_exact, sees_memory


def compare_with_model(seed, interpreters, script, options=()):
    correct, changed, is_exact, sees_memory = make(seed)

    def run(steps):
        script.write_text(as_text(steps))
        return check(len(RANKS), interpreters[sees_memory], script, options=options)

    assert not Model(correct).races
    assert_clean(run(correct))
    races, result = Model(changed, sees_memory).races, run(changed)
    if not races:
        assert_clean(result)
    elif is_exact:
        # What a rank learns through memory depends on the run, and may order the two accesses.
        assert reports(result) and result.returncode == 1, races


@pytest.mark.parametrize("seed", SEEDS)
def test_on_one_host(seed, interpreters, tmp_path):
    compare_with_model(seed, interpreters, tmp_path / "script")


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 6])
def test_on_two_hosts(seed, interpreters, tmp_path):
    compare_with_model(1000 + seed, interpreters, tmp_path / "script", ["--virtual-hosts", "2"])


def test_the_seeds_give_both_verdicts():
    verdicts = [bool(Model(changed, sees).races) for _, changed, _, sees in map(make, SEEDS)]
    assert len(SEEDS) / 4 <= sum(verdicts) < len(SEEDS)
