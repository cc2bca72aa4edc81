"""Print the figures of docs/performance.md: `python benchmarks/speed.py`."""

import platform
import warnings
from functools import partial

import click
import cold_tour
import gpu_speed
import intervals
import llvmlite.binding
import numba
import stages
import sweeps
import table_play
import throughput
import waiting

import cutcard
from cutcard.layout import Table, as_text

PARTS = ("intervals", "throughput", "stages", "waiting", "cold", "sweeps", "tactics", "gpu")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--peer",
    metavar="COMMAND",
    help="A shell command that plays 6D H17 DAS cut=234 on one core in another simulator, and"
    " prints its rounds a second last. It takes its turns with ours.",
)
@click.option("--gpu-peer", metavar="COMMAND", help="The same, for a simulator on the GPU.")
def main(parts: tuple[str, ...], peer: str | None, gpu_peer: str | None) -> None:
    """Measure speed and memory, all PARTS by default. Leave the machine otherwise idle."""
    warnings.simplefilter("ignore", cutcard.CutcardWarning)  # of indices that these rules idle
    processor, python = llvmlite.binding.get_host_cpu_name(), platform.python_version()
    print(f"cutcard {cutcard.__version__}, numba {numba.__version__}, Python {python}, {processor}")
    beside_peer = partial(intervals.measure, peer), partial(throughput.measure, peer)
    waits = waiting.measure, cold_tour.measure
    on_cpu = *beside_peer, stages.measure, *waits, sweeps.measure, table_play.measure
    measures = *on_cpu, partial(gpu_speed.measure, gpu_peer)
    for part, measure in zip(PARTS, measures, strict=True):
        if part in parts or not parts:
            print(f"\n{as_text([Table(measure())])}", flush=True)


if __name__ == "__main__":
    main()
