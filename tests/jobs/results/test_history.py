import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from rngc_jobs.results.history import with_history

MONTHS = ["2023-11", "2023-12", "2024-03", "2024-04"]
ROUTES = st.sets(st.sampled_from([("A", "B"), ("B", "A"), ("A", "C")]))
NETWORKS = st.dictionaries(
    st.tuples(st.sampled_from(["all", "AA"]), st.sampled_from(MONTHS)), ROUTES, min_size=1
)


@given(NETWORKS)
def test_history_equals_a_comparison_of_sets(networks):
    edges = [(*key, *route, 1.0) for key, routes in networks.items() for route in routes]
    edges = pd.DataFrame(edges, columns=["stratum", "month", "source", "target", "weight"])
    edges = edges.astype(dict.fromkeys(edges.columns[:4], str))
    links = with_history(edges, pd.DataFrame(list(networks), columns=["stratum", "month"]))

    expected = []
    for (stratum, month), routes in networks.items():
        months = sorted(m for s, m in networks if s == stratum)
        earlier = [networks[stratum, m] for m in months if m < month]
        for route in routes.union(*earlier[-1:]):
            change = "first" if not earlier else "kept" if route in earlier[-1] else "new"
            found = sum(route in networks[stratum, m] for m in months)
            change = change if route in routes else "gone"
            expected.append((stratum, month, *route, found, len(months), change))
    columns = ["stratum", "month", "source", "target", "months_found", "months_published", "change"]
    rows = links[columns].astype(object).fillna("first").itertuples(index=False)
    assert sorted(map(tuple, rows)) == sorted(expected)
