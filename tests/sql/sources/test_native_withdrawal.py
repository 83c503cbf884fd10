"""A bad load through every step: published, withdrawn, and delivered again."""

from tests.e2e.job.wards import day, observation, open_ward, rounds

CRP = (
    "select crp_latest from marts.landmark_features where kind = 'current' and admission_id = 'a0'"
)


def test_a_withdrawn_load_leaves_the_features_and_stays_in_the_account(sites):
    site = sites.new()
    open_ward(site, 1)
    site.write("observations_lab.csv", [observation("a0", "crp", 900, day(1, -2), unit="mg/L")])
    site.run_steps(day(1))
    assert site.value(CRP) == 900
    refused = site.cli("loads", "withdraw", 1, "--reason", " ")
    assert (refused.status, "Give a reason" in refused.err) == (2, True)
    outcome = site.cli("loads", "withdraw", 1, "--table", "observations", "--reason", "wrong unit")
    assert "Withdrew observations_lab.csv: 1 stored rows" in outcome.out
    site.deliver(observations=[*rounds(0, 1), observation("a0", "wcc", 7, day(1, -2), unit="/nL")])
    site.run_steps(day(1))
    assert site.value(CRP) is None
    account = site.rows(
        "select reason, row_count from row_accounts where run_id = 2"
        " and table_name = 'observations'"
    )
    each_load = len(rounds(0, 1)) + 1
    assert sum(row["row_count"] for row in account) == 2 * each_load
    assert {"reason": "load_withdrawn", "row_count": each_load} in account

    site.write("observations_stray.csv", [], ["patient_id", "code", "value", "observed_at"])
    assert "was empty" in site.cli("run", "--as-of", day(1)).err
    assert site.cli("loads", "withdraw", 3, "--reason", "sent by mistake").status == 0
    assert site.cli("run", "--as-of", day(1)).status == 0
