"""`polscale evidence serve`."""

import os
import socket
from typing import Any

from polscale.api.evidence.instrument import Instrument
from polscale.api.evidence.options import EVIDENCE_HELP
from polscale.api.help import with_help
from polscale.api.report import Results, open_results
from polscale.core.errors import InputError, check_range
from polscale.core.progress import log
from polscale.evidence.hardware import Precision, choose_hardware


@with_help(EVIDENCE_HELP)
def evidence_serve(
    source: Results,
    *,
    port: int = 8050,
    device: str = "auto",
    precision: Precision = "auto",
    jobs: int | None = None,
) -> None:
    """Show the evidence walk in your browser, with a box that scores any sentence. Ctrl-C stops it.

    Only this computer can reach the page.

    Args:
        source: An instrument and any other results of the study, or a folder that holds them. Of several
            instruments, the first that was trained on every era does the scoring.
        port: The port on 127.0.0.1; 0 takes any free one.
    """
    from waitress.server import create_server

    from polscale.report.live import LARGEST_REQUEST, LOOPBACK, create_app
    from polscale.report.pages import render
    from polscale.report.pages.walk import main_instrument

    check_range(0, 65_535, port=port)
    results = open_results(source)
    instrument = main_instrument(results)
    if not isinstance(instrument, Instrument):
        raise InputError(
            "Live scoring needs an instrument. Name the folder of `polscale evidence train` too, or write a "
            "page without it with `polscale report`."
        )

    try:
        listener = socket.create_server((LOOPBACK, int(port)))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"Port {port} cannot be used ({reason}). Choose another with --port.") from error
    with listener:
        from polscale.evidence.resident import Resident

        members = Resident(instrument.ensemble, choose_hardware(device, precision, jobs))

        def score(text: str) -> dict[str, Any]:
            return members.score(text).columns().to_dict("records")[0]

        log.info("Loading the instrument.")
        score("A trial.")  # An instrument that cannot run should fail here, and not in the browser.
        if members.n_kept < len(instrument.ensemble):
            log.info(
                f"Only {members.n_kept} of {len(instrument.ensemble)} members fit in memory, and the rest "
                "are read again for each sentence. `polscale evidence distill` makes a faster one."
            )
        app = create_app(render(results, live=True), score)
        # The application explains its own limit. This one keeps a huge body from being read at all.
        server = create_server(app, sockets=[listener], max_request_body_size=8 * LARGEST_REQUEST)
        print(f"Open http://{LOOPBACK}:{listener.getsockname()[1]}/ (Ctrl-C stops the server)", flush=True)
        try:
            server.run()
        finally:
            server.close()
