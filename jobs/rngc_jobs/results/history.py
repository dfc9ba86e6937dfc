"""Change over time, as a query over the published `edges`."""

import pandas as pd

from rngc_jobs.results.scope import Scope

LINK = ["stratum", "source", "target"]


def with_history(edges: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Every month's links, strongest first, and with them the links that are gone.

    A stratum is compared only with months that hold it, which `published` lists. New columns:
    `months_found` of `months_published`; `previous_month`; and `change`, which is `new`, `kept`,
    `gone`, or null in the first month. A link that is gone has the previous month's values.
    """
    calendar = published[["stratum", "month"]].sort_values("month")
    months = calendar.groupby("stratum")["month"]
    calendar = calendar.assign(
        previous_month=months.shift(), months_published=months.transform(len)
    )
    edges = edges.assign(months_found=edges.groupby(LINK)["month"].transform("size"))
    found = edges.merge(calendar)
    before = edges.rename(columns={"month": "previous_month"}).merge(calendar.dropna())

    found["change"] = _among(found, before).map({True: "kept", False: "new"})
    found["change"] = found["change"].where(found["previous_month"].notna())
    gone = before[~_among(before, found)].assign(change="gone")
    links = pd.concat([found, gone])
    return links.sort_values(["weight", *LINK], ascending=[False, True, True, True])


def links_of(scope: Scope, airport: str | None = None) -> pd.DataFrame:
    """The period's rows of `with_history`: all, or those that name `airport`."""
    history = scope.history
    months = pd.DataFrame({"stratum": scope.stratum, "month": history.asked})
    links = with_history(history.read("edges", airport), months)
    return links[links["month"].isin(list(scope.runs))]


def _among(links: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    keys, other_keys = (pd.MultiIndex.from_frame(f[[*LINK, "month"]]) for f in (links, others))
    return pd.Series(keys.isin(other_keys), links.index)
