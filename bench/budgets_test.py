"""Checks the budgets for sizes and pauses. They do not depend on this machine's speed."""

from pathlib import Path

import pytest

from bench.counts import LOADS, PROGRAMS, Meters

TOOLS = Meters(Path())


def test_the_minimal_vm_for_cortex_m3_fits_16_kb():
    assert 10000 < TOOLS.vm_bytes() <= 16000


def test_the_eight_images_fit_their_budget():
    assert (
        8 * 50
        < sum(len(TOOLS.image(Path(f"bench/programs/{name}.hl"))) for name in PROGRAMS)
        <= 3085
    )


@pytest.mark.parametrize("load", LOADS)
def test_pauses_are_short_with_200_kb_live(load):
    run = TOOLS.run_on_cortex_m3(Path("bench/programs/pauses.hl"), LOADS[load])
    print(run.output, len(run.pauses), [run.pause_at(share) for share in (0.5, 0.99, 0.999, 1)])
    assert int(run.output.split()[0]) >= 200_000
    assert len(run.pauses) > 10_000
    assert 0 < run.pause_at(0.999) <= 24_000
    assert 100_000 < run.pauses[-1] <= 2_400_000


def test_threads_need_at_most_a_tenth_more_than_state_machines():
    machines, threads = (TOOLS.compressor(Path(), style) for style in ("machines", "threads"))
    print(machines, threads)
    assert threads.inputs == machines.inputs != 0
    assert 1_000_000 < threads.instructions <= 1.1 * machines.instructions
    assert 100 < threads.stack + threads.heap <= 1.1 * (machines.stack + machines.heap) < 4000
