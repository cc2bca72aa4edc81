"""The GPU back end. Its twin on the CPU stands in for the GPU, and a real one is used if found."""

import ctypes
import itertools
import threading
import weakref
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import gpu_twin
import numpy as np
import pytest
from gpu_twin import Twin, TwinLauncher

import cutcard
from cutcard import CutcardError, CutcardWarning
from cutcard.batches import batch
from cutcard.engine.backend import play_span
from cutcard.engine.ledger import LUCK
from cutcard.engine.plan import Plan
from cutcard.gpu import backend as gpu_backend
from cutcard.gpu import packing
from cutcard.gpu.backend import Gpu
from cutcard.index_search import indices
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.tally import GROUPS, ROUNDS, SQUARES

pytestmark = pytest.mark.xdist_group("gpu")  # so that the twin is compiled once

GAMES = [
    ("6D H17 DAS cut=234", "basic"),
    ("6D H17 DAS cut=234", "hi-lo-i18"),
    ("8D S17 DAS ES10 ENHC RSA 6:5 burn=3", "always-insure"),
    ("1D DAS RSA OBO 100% burn=2", "halves"),  # most of its shoes run out
    ("1D CSM", "never-split"),
    ("infinite freebet", "basic"),
]


def plan_of(rules, *strategies, remove_luck=False, **table):
    loaded = [cutcard.load_strategy(strategy) for strategy in strategies]
    return replace(plan_for(Conditions.checked(rules, **table), loaded, 5), remove_luck=remove_luck)


def assert_plays_as_the_cpu(backend, plan, first, stop):
    for ours, right in zip(
        backend.play(plan, first, stop), play_span(plan, first, stop), strict=True
    ):
        assert ours.shoes == right.shoes
        np.testing.assert_equal(ours.arrays, right.arrays)


def figures(result):
    return {key: value for key, value in result.to_dict().items() if "second" not in key}


class Watched(TwinLauncher):
    """Notes each launch, and lets a test tamper with what it returns."""

    def __init__(self):
        self.spans, self.threads, self.tamper = [], set(), lambda outputs, first: None

    def launch(self, variant, uploaded, first, stop, zeros):
        outputs = super().launch(variant, uploaded, first, stop, zeros)
        self.tamper(outputs, first)
        self.spans.append(range(first, stop))
        self.threads.add(threading.get_ident())
        return outputs

    @property
    def shoes_played(self):
        """The checks' shoes have numbers beyond 32 bits."""
        return sum(len(span) for span in self.spans if span.start < 2**32)


@pytest.fixture
def launcher(monkeypatch):
    """Makes the twin the process's GPU. Its grid is small, so smaller checks fill it."""
    watched = Watched()
    gpu = Gpu("twin", lambda: watched)
    monkeypatch.setattr(gpu_backend, "open_gpu", lambda: gpu)
    monkeypatch.setattr(gpu_backend, "MANY_SHOES", 7 * GROUPS)
    monkeypatch.setattr(gpu_backend, "FEW_SHOES", 300)
    return watched


@pytest.mark.parametrize("remove_luck", [False, True])
@pytest.mark.parametrize("game", GAMES, ids=" ".join)
def test_the_twin_gives_the_cpus_integers(game, remove_luck):
    plan = plan_of(*game, remove_luck=remove_luck)
    assert_plays_as_the_cpu(Twin(), plan, 2**33 - 500, 2**33 + 7 * GROUPS)


@pytest.mark.parametrize("remove_luck", [False, True])
@pytest.mark.parametrize("game", GAMES, ids=" ".join)
def test_a_real_gpu_gives_the_cpus_integers(game, remove_luck):
    try:
        gpu_backend.find_gpu()
    except CutcardError as missing:
        pytest.skip(str(missing))
    plan = plan_of(*game, remove_luck=remove_luck)
    assert_plays_as_the_cpu(gpu_backend.open_gpu(), plan, 777, 200_777)


def test_a_shoes_luck_is_taken_after_its_last_round_too():
    plan = replace(plan_of("2D", "hi-lo", remove_luck=True), most_rounds=9)
    assert_plays_as_the_cpu(Twin(), plan, 0, 3000)


@pytest.fixture
def simulated(monkeypatch):
    """The kernel runs in Python, with a thread for each of the GPU's, and calls the twin's steps.

    That is slow, so a block has two threads, and only the first four columns of blocks are run.
    """
    from cutcard.gpu import launching, toolkit  # before the simulator is put in

    simulator = pytest.importorskip("numba.cuda.simulator")

    def plain(value):
        if isinstance(value, tuple):
            return tuple(map(plain, value))
        return vars(value)["_item"]._ary if hasattr(value, "__dict__") else value

    class FourColumns(simulator.kernel.FakeCUDAKernel):
        def __getitem__(self, shape):
            (columns, rows), threads = shape
            assert (columns, rows) == (GROUPS, 2)
            return super().__getitem__(((4, rows), threads))

    for name in "clear_counters", "play_shoes", "file_counters":
        step = getattr(gpu_twin.blocks, name)
        monkeypatch.setattr(launching, name, lambda *given, step=step: step(*plain(given)))
    monkeypatch.setattr(toolkit.cuda, "jit", lambda kernel: FourColumns(kernel, device=False))
    monkeypatch.setattr(toolkit.cuda, "to_device", simulator.to_device)
    monkeypatch.setattr(toolkit.cuda, "current_context", mock.MagicMock())
    monkeypatch.setattr(launching, "kernel_for", launching.kernel_for.__wrapped__)
    monkeypatch.setattr(launching, "THREADS", 2)
    return launching.CudaLauncher()


@pytest.mark.parametrize(("game", "remove_luck"), [(GAMES[0], False), (GAMES[3], True)])
def test_the_launch_code_under_numbas_simulator(game, remove_luck, simulated):
    plan, first = plan_of(*game, remove_luck=remove_luck), 2**32 + GROUPS - 2
    ours, whole = (
        gpu_backend.Resident(each, plan).launch(first, first + 5 * GROUPS + 2).outputs
        for each in (simulated, TwinLauncher())
    )
    is_played = (np.arange(GROUPS) - first) % GROUPS < 4
    np.testing.assert_equal(ours.sums, whole.sums * is_played[:, None])
    np.testing.assert_equal(ours.shoe_luck, whole.shoe_luck * is_played)
    assert ours.histogram.sum() == ours.sums[..., ROUNDS].sum() > 100
    left, all_left = (each.shoes_left().tolist() for each in (ours, whole))
    assert sorted(left) == sorted(shoe for shoe in all_left if is_played[shoe[0] % GROUPS])


def test_shoes_that_ran_out_are_never_dropped_when_too_many_do(monkeypatch):
    for module in packing, gpu_backend:
        monkeypatch.setattr(module, "MOST_UNFINISHED", 200)
    monkeypatch.setattr(gpu_backend, "FEWEST_SHOES", 200)
    assert_plays_as_the_cpu(Twin(), plan_of(*GAMES[3], remove_luck=True), 2**20, 2**20 + 1500)


@pytest.mark.parametrize("shoes_a_second", [1e6, 1e7, 1e9, 1e11])
def test_launches_grow_to_fill_their_time_and_no_further(shoes_a_second):
    pace = gpu_backend.FEWEST_SHOES
    for launch in range(40):
        shoes = pace // 50 if launch % 3 == 1 else pace  # a milestone cuts some short
        seconds = 0.003 + shoes / shoes_a_second
        assert seconds < 0.25
        pace = gpu_backend.next_pace(pace, shoes, seconds, ran_out=0)
    assert pace >= min(0.09 * shoes_a_second, gpu_backend.MOST_SHOES)
    assert gpu_backend.next_pace(pace, pace, 0.3, ran_out=0) <= max(
        pace / 3, gpu_backend.FEWEST_SHOES
    )


def test_no_launch_can_overflow_what_it_counts_in():
    assert gpu_backend.MOST_SHOES // GROUPS * (packing.MOST_CARDS // 3) < 2**32
    assert gpu_backend.FEWEST_SHOES <= packing.MOST_UNFINISHED


@pytest.mark.parametrize("goal", [{"rounds": "3M"}, {"precision": "0.02%"}])
def test_a_seed_gives_the_same_result_on_either_device(goal, launcher):
    on_cpu, on_gpu = (cutcard.simulate(seed=3, device=each, **goal) for each in ("cpu", "gpu"))
    assert figures(on_gpu) == figures(on_cpu)
    assert launcher.shoes_played > 0.95 * on_gpu.shoes
    assert len(launcher.threads) == 1


@pytest.mark.parametrize(
    "line",
    [
        "compare never-split hi-lo-i18 basic --ramp 0:1,2:4 --remove-luck",
        "ramp --spread 8 --strategy hi-lo-i18",
    ],
)
def test_the_commands_give_the_same_answers(line, launcher, cli):
    def printed(*more):
        lines = cli(*line.split(), "--rounds=300k", "--seed=1", "--json", *more).stdout.splitlines()
        return [line for line in lines if "second" not in line]

    assert printed("--device=gpu") == printed()
    assert launcher.shoes_played


def test_indices_are_sought_on_the_cpu_and_their_ramp_on_the_gpu(
    launcher, short_searches, cli, monkeypatch
):
    monkeypatch.setattr(indices, "_RAMP_ROUNDS", 200_000)
    told = cli("indices", "hi-lo", "--rules=2D SP1", "--spread=8", "--device=gpu")
    assert "The GPU can't play the trials of a search for indices" in told.stderr
    assert launcher.shoes_played


def test_a_batch_resumes_on_the_other_device(launcher, in_tmp, monkeypatch):
    grid = {"rules": ["2D", "2D H17"], "strategies": ["basic", "hi-lo"], "seed": 1}
    cutcard.batch(grid | {"rounds": "50k"}, "folder")
    resumed = cutcard.batch(grid | {"rounds": "200k"}, "folder", device="gpu")
    assert list(resumed["ev"]) == list(cutcard.batch(grid | {"rounds": "200k"})["ev"])
    assert min(span.start for span in launcher.spans) > 3000
    launcher.spans.clear()
    monkeypatch.setattr(batch, "_sample_rounds", lambda plan: 50_000)
    monkeypatch.setattr(batch, "_GPU_SAMPLE_SECONDS", 0.1)
    listed = cutcard.batch(grid | {"rounds": "1e9"}, dry_run=True, device="gpu")
    assert all(listed["estimated_seconds"] > 0)
    assert launcher.shoes_played


def add_one(array, *place):
    array[place] += 1


@pytest.mark.parametrize(
    ("tamper", "part"),
    [
        (lambda outputs: add_one(outputs.sums, 0, 5, SQUARES), "moments"),
        (lambda outputs: add_one(outputs.sums, 0, 5, LUCK), "luck"),
        (lambda outputs: add_one(outputs.shoe_luck, 0, 800), "luck"),
        (lambda outputs: add_one(outputs.histogram, 0, 0), "histogram"),
        (lambda outputs: outputs.unfinished.fill(0), "moments"),  # only the deepest check shows it
    ],
)
def test_a_gpu_that_is_out_by_one_is_refused_every_time(tamper, part, launcher):
    launcher.tamper = lambda outputs, first: tamper(outputs)
    for _ in range(2):
        with pytest.raises(CutcardError, match=f"GPU is refused.* differ in the {part}"):
            cutcard.simulate(device="gpu")
    assert not launcher.shoes_played


def test_each_new_game_is_checked_though_its_kernel_has_passed(launcher):
    cutcard.simulate(rounds=1000, device="gpu", remove_luck=False)
    launcher.tamper = lambda outputs, first: add_one(outputs.sums, 0, 800, SQUARES)
    with pytest.raises(CutcardError, match="GPU is refused"):
        cutcard.simulate("2D", rounds=1000, device="gpu", remove_luck=False)


def test_what_was_played_is_kept_if_the_gpu_fails(launcher, cli):
    def fail(outputs, first):
        if 40_000 < first < 2**32:
            raise RuntimeError("CUDA_ERROR_LAUNCH_TIMEOUT")

    launcher.tamper = fail
    told = cli("run", "--device=gpu", "--seed=1", "--out=kept", "--rounds=1e9", status=130).stderr
    assert "The GPU failed, with RuntimeError: CUDA_ERROR_LAUNCH_TIMEOUT" in told
    kept = cutcard.load("kept")
    assert kept.interrupted
    assert kept.ev == cutcard.simulate(rounds=kept.rounds, seed=1, remove_luck=True).ev


def test_an_error_carries_none_of_the_gpus_arrays_to_another_thread(launcher):
    arrays = []

    def fail(outputs, first):
        arrays.append(weakref.ref(outputs.sums))
        raise MemoryError

    launcher.tamper = fail
    with pytest.raises(CutcardError, match="The GPU failed, with MemoryError") as caught:
        cutcard.simulate(device="gpu")
    assert caught.value.__cause__
    assert [array() for array in arrays] == [None]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"detail": True}, "a run with detail"),
        ({"strategy": "red-7", "rules": "1D"}, "a count by suit"),
        ({"rules": "1D spanish21 SP1"}, "a game that pays by suits"),
        ({"strategy": "hi-opt-1-aces", "rules": "1D"}, "a side count"),
        ({"rules": "2D 777=7:3 6:5 5card21=7:4", "strategy": "hi-lo"}, "different net results"),
    ],
)
def test_what_the_gpu_cannot_play_goes_to_the_cpu_with_a_note(options, cause, launcher):
    with pytest.warns(CutcardWarning, match=f"The GPU can't play .*{cause}") as notes:
        result = cutcard.simulate(rounds=2000, seed=1, device="gpu", **options, remove_luck=False)
    assert (len(notes), launcher.spans) == (1, [])
    assert result.ev == cutcard.simulate(rounds=2000, seed=1, **options, remove_luck=False).ev


@pytest.mark.parametrize("kind", packing.PLAYED, ids=lambda kind: kind.__name__)
def test_every_field_has_been_considered(kind):
    advice = "Name a new field in gpu/packing.py: in DECLINED, unless the kernels follow it."
    considered = [*packing.PLAYED[kind].split(), *packing.DECLINED.get(kind, ())]
    assert sorted(considered) == sorted(packing.defaults_of(kind)), advice


def test_a_field_that_has_not_been_considered_is_left_to_the_cpu(monkeypatch):
    @dataclass(frozen=True)
    class Grown(Plan):
        leaves_at: int | None = None
        by_depth: bool = False

    monkeypatch.setitem(packing.PLAYED, Grown, packing.PLAYED[Plan])
    plan = plan_of(*GAMES[0])
    plan = Grown(plan.rules, plan.seed, plan.programs)
    assert packing.obstacle(plan) is None
    assert packing.obstacle(replace(plan, leaves_at=0)) == "a game that uses leaves at"
    assert packing.obstacle(replace(plan, by_depth=True)) == "a game that uses by depth"


def driver(status=0, version=12040, capability=(7, 5)):
    def give(value):
        def write(pointer, *_):
            pointer.contents.value = value
            return 0

        return write

    def name(buffer, *_):
        ctypes.memmove(buffer, b"T4", 2)
        return 0

    def attribute(pointer, number, _):
        return give(capability[number - 75])(pointer)

    calls = {"cuDriverGetVersion": give(version), "cuDeviceGet": give(0), "cuDeviceGetName": name}
    return SimpleNamespace(cuInit=lambda flags: status, cuDeviceGetAttribute=attribute, **calls)


@pytest.fixture
def machine(monkeypatch):
    def equip(driver, extra):
        monkeypatch.setattr(gpu_backend, "_load_driver", lambda: driver)
        monkeypatch.setattr(gpu_backend, "_installed_cuda", lambda: extra)
        monkeypatch.setattr(gpu_backend, "_the_gpu", gpu_backend._the_gpu.__wrapped__)

    return equip


@pytest.mark.parametrize(
    ("driver", "extra", "missing"),
    [
        (None, None, "No NVIDIA driver was found, and only NVIDIA's GPUs can be used. The extra"),
        (driver(status=34), 12, "No NVIDIA driver was found"),
        (driver(status=100), 12, "driver is installed, and finds no GPU."),
        (driver(status=803), 12, "driver doesn't work: CUDA error 803"),
        (driver(version=11080), 12, "for CUDA 11, which is too old"),
        (driver(), None, 'not installed. In the project\'s folder: pip install ".[cuda12]"'),
        (driver(version=13000), None, ".[cuda13]"),
        (driver(version=13000, capability=(7, 0)), None, ".[cuda12]"),
        (driver(version=13000, capability=(6, 1)), 13, "6.1, which CUDA 13 dropped"),
        (driver(capability=(3, 7)), 12, "3.7, which is too old for CUDA 12"),
        (
            driver(),
            13,
            "The extra for CUDA 13 is installed, and the driver of the T4 is for CUDA 12",
        ),
    ],
)
def test_the_error_and_the_doctor_say_what_is_missing(driver, extra, missing, machine, cli):
    machine(driver, extra)
    assert missing in cli("run", "--device=gpu", status=2).stderr
    assert missing in cli("doctor").stdout


def test_no_extra_is_advised_on_a_python_that_has_none(machine, monkeypatch):
    machine(driver(), None)
    monkeypatch.setattr(gpu_backend, "_NEWEST_PYTHON", (3, 10))
    with pytest.raises(CutcardError, match=r"needs Python 3\.10 or earlier"):
        gpu_backend.find_gpu()


def test_the_doctor_checks_every_kernel(launcher, cli, cli_json):
    facts = cli_json("doctor")
    kernels = [str(packing.Variant(*each)) for each in itertools.product([False, True], repeat=3)]
    assert sorted(check["kernel"] for check in facts["gpu_checks"]) == sorted(kernels)
    assert {check["problem"] for check in facts["gpu_checks"]} == {None}
    assert (facts["gpu"], Path(facts["cache"]).is_dir(), facts["cores"] > 0) == ("twin", True, True)
    launcher.tamper = lambda outputs, first: add_one(outputs.shoe_luck, 0, 800)
    told = cli("doctor", status=2)
    assert told.stdout.count("the same tallies as the CPU") == 4
    assert "4 of the GPU's kernels failed" in told.stderr


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("run --device cuda", "device must be cpu or gpu"),
        ("batch exact.toml --out out --device gpu", "exact edges with device gpu"),
        ("sessions --bankroll 9 --rounds 9 --device gpu", "No such option"),
    ],
)
def test_what_cannot_go_with_a_gpu_is_refused(line, advice, cli):
    Path("exact.toml").write_text("exact = true")
    assert advice in cli(*line.split(), status=2).stderr
