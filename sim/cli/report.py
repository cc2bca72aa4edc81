"""The command that writes a report."""

import click


@click.command("report")
@click.argument("saved")
@click.option("--out", required=True, metavar="FILE.html", help="The file to write.")
@click.option("--title", metavar="TEXT", help="The heading of the page.")
def report_command(saved: str, out: str, title: str | None) -> None:
    """Write a SAVED result or batch folder as one HTML page to share."""
    from ..reports.page import report

    report(saved, out, title=title)
    click.echo(f"Wrote {out}.", err=True)


COMMANDS = [report_command]
