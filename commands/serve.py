"""`segue serve`."""

from typing import Annotated

import typer

from commands.shared import DataDir, ExtraSystems, OnlyStudy

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: the first free port from 7860.", show_default=False)
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.", show_default=False)
    ] = None,
    share: Annotated[bool, typer.Option("--share", help="Also make a temporary public link through Gradio.")] = False,
    data_dir: DataDir = None,
    study: OnlyStudy = None,
    systems: ExtraSystems = None,
) -> None:
    """Start the web app."""
    from demo import server

    server.serve(port=port, host=host, share=share, data_dir=data_dir, study=study, extra=systems or ())
