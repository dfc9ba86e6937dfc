"""One airport's place in the network, as text for the terminal."""

import json
from typing import Any

import pandas as pd

from rngc_io.output.schemas import ALL
from rngc_io.redaction import printable
from rngc_jobs.results.published import Network, choose, records

Row = dict[str, Any]


def explain_airport(network: Network, code: str) -> str:
    """Where the airport's delay comes from, where it goes, how sure that is and what changed."""
    metrics = network.metrics
    scope = "all airlines" if metrics["stratum"] == ALL else f"airline {metrics['stratum']}"
    window = json.loads(network.run["settings"])["window"]
    scope = f"{f'{window} months to ' if window > 1 else ''}{metrics['month']}, {scope}"
    airports = {row["airport"]: row for row in records(network.airports)}
    airport = airports[code := choose(code, list(airports), f"airport in {scope}")]
    lines = [f"{_title(airport)}: {scope}", _traffic(airport)]
    if not network.run["complete"]:
        lines.append(f"The month is incomplete: it has flights on {network.run['days']} days.")
    if not airport["analysed"]:
        lines.append(f"Its sources were not searched: {airport['skip_reason']}.")
    if airport["out_degree"]:
        rank = list(airports).index(code) + 1
        lines.append(
            f"Spreader {rank} of {metrics['nodes']}: ten more minutes on each of its flights would "
            f"add an estimated {airport['reach_minutes']:,.0f} flight-minutes downstream."
        )
    if airport["out_degree"] is not None:
        lines += _section("Delay comes from", network, airports, "target", code)
        lines += _section("Delay goes to", network, airports, "source", code)
        lines += [
            "",
            f"Noise: the control, in which no link is real, found {airport['control_out_degree']} "
            f"from this airport and {metrics['control_links']} in all, beside {metrics['links']}.",
        ]
    return "\n".join(map(printable, lines))


def _title(airport: Row) -> str:
    return f"{airport['airport']} ({airport['name']})" if airport["name"] else airport["airport"]


def _traffic(airport: Row) -> str:
    text = f"{airport['flights']:,} scheduled arrivals, {airport['cancelled']:,} cancelled"
    if airport["mean_delay"] is None:
        return f"{text}."
    return (
        f"{text}; mean delay {airport['mean_delay']:z.1f} min; "
        f"{airport['delay_minutes']:,.0f} minutes late in all."
    )


def _section(
    heading: str, network: Network, airports: dict[str, Row], end: str, code: str
) -> list[str]:
    other = "source" if end == "target" else "target"
    links, gone = (records(frame[frame[end] == code]) for frame in (network.links, network.gone))
    lines = ["", f"{heading} {len(links) or 'no'} airport{'' if len(links) == 1 else 's'}"]
    if links:
        table = pd.DataFrame([_cells(airports[link[other]], link) for link in links])
        lines += table.to_string(index=False).split("\n")
    if gone:
        codes = ", ".join(link[other] for link in gone)
        lines.append(f"Gone since {gone[0]['previous_month']}: {codes}")
    return lines


def _cells(airport: Row, link: Row) -> dict[str, str]:
    carried = link["carried_minutes"]
    return {
        "airport": airport["airport"],
        "lag h": str(link["lag"]),
        "weight": f"{link['weight']:.3f}",
        "p": f"{link['p_value']:.1g}",
        "min per min": f"{link['effect']:z.2f}",
        "flights": f"{link['flights']:,}",
        "carried min": "-" if carried is None else f"{carried:,.0f}",
        "months": f"{link['months_found']} of {link['months_published']}",
        "change": link["change"] or "-",
    }
