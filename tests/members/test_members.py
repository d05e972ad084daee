import json
import threading
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from polscale import InputError
from polscale.members.committees import committees_in
from polscale.members.control import majority_party
from polscale.members.read import member_files, read_legislators

RECORDS = [
    {
        "id": {"bioguide": "Z000001"},
        "name": {"first": "Ida", "last": "Peña Roth"},
        "bio": {"gender": "F"},
        "terms": [
            {"type": "rep", "start": "2017-01-03", "end": "2019-01-03", "state": "OH", "party": "Democrat"},
            {
                "type": "rep",
                "start": "2019-01-03",
                "end": "2020-09-01",
                "state": "OH",
                "party": "Republican",
                "party_affiliations": [
                    {"start": "2019-01-03", "end": "2019-07-01", "party": "Democrat"},
                    {
                        "start": "2019-07-01",
                        "end": "2020-09-01",
                        "party": "Independent",
                        "caucus": "Republican",
                    },
                ],
            },
        ],
    }
]
VOTEVIEW = """congress,chamber,state_abbrev,party_code,bioname,bioguide_id
106,Senate,VT,200,"JEFFORDS, James",J000072
107,Senate,VT,200,"JEFFORDS, James",J000072
107,Senate,VT,328,"JEFFORDS, James",J000072
107,Senate,OH,100,"TWIST, Abe",Z000002
107,Senate,OH,200,"TWIST, Abe",Z000002
107,President,USA,200,"HEAD, Al",
"""


def load(path):
    return read_legislators(tuple(member_files(path).items()))


@pytest.mark.parametrize(
    ("chamber", "day", "party"),
    [
        ("senate", "2001-01-19", "D"),
        ("senate", "2001-01-20", "R"),
        ("senate", "2001-06-05", "R"),
        ("senate", "2001-06-06", "D"),
        ("senate", "2021-01-19", "R"),
        ("senate", "2021-01-20", "D"),
        ("house", "2011-01-02", "D"),
        ("house", "2011-01-03", "R"),
        ("house", "2031-01-03", None),
    ],
)
def test_control_is_a_fact_of_the_day(chamber, day, party):
    assert majority_party(chamber, date.fromisoformat(day)) == party


@pytest.mark.parametrize(
    ("democrats", "republicans", "end", "minority"),
    [
        (51, 49, "2029-01-03", False),
        (48, 51, "2029-01-03", True),
        (50, 50, "2029-01-03", None),
        (51, 50, "2029-01-03", None),  # One of them replaced another.
        (34, 31, "2029-01-03", None),  # Files from before the election.
        (47, 53, "2027-01-03", None),  # The last Congress's, on the day that it ends.
    ],
)
def test_beyond_the_table_only_a_count_of_seats_gives_the_majority(
    tmp_path, democrats, republicans, end, minority
):
    term = {"type": "sen", "start": "2023-01-03", "end": end, "state": "OH"}
    records = [
        {
            "id": {"bioguide": f"Z{n:06}"},
            "name": {"first": "Al", "last": "Oak"},
            "terms": [term | {"party": party}],
        }
        for n, party in enumerate(["Democrat"] * democrats + ["Republican"] * republicans)
    ]
    (tmp_path / "legislators-current.json").write_text(json.dumps(records))
    assert load(tmp_path).seat_by_id("Z000000", date(2027, 1, 3)).minority is minority


def test_a_count_of_real_seats_never_contradicts_the_table(data):
    legislators = load(data / "members")
    days = [date(year, month, 3) for year in range(1997, 2027) for month in (1, 7)]
    pairs = [
        (legislators.count_majority(chamber, day), majority_party(chamber, day))
        for chamber in ("house", "senate")
        for day in days
    ]
    assert all(counted in (None, known) for counted, known in pairs)
    assert sum(counted is not None for counted, _ in pairs) > 0.8 * len(pairs)


@pytest.mark.parametrize(("suffix", "dump"), [("json", json.dumps), ("yaml", yaml.safe_dump)])
def test_terms_give_party_caucus_and_seniority(tmp_path, suffix, dump):
    (tmp_path / f"legislators-current.{suffix}").write_text(dump(RECORDS))
    legislators = load(tmp_path)
    days = [date(2018, 5, 1), date(2019, 5, 1), date(2019, 8, 1), date(2020, 10, 1)]
    seats = [legislators.named(("pena", "roth"), day) for day in days]
    assert [[(seat.party, seat.minority, seat.seniority) for seat in found] for found in seats] == [
        [("D", True, 1)],
        [("D", False, 2)],
        [("I", True, 2)],
        [],
    ]


def test_voteview_alone_guesses_neither_a_switch_nor_a_career(tmp_path):
    (tmp_path / "HSall_members.csv").write_text(VOTEVIEW)
    legislators = load(tmp_path)
    before, after = (legislators.named(("jeffords",), date(2001, month, 1))[0] for month in (5, 7))
    assert (before.party, before.minority, after.party, after.minority) == ("R", False, "I", False)
    assert before.seniority is None
    [twist] = legislators.named(("twist",), date(2001, 5, 1))
    assert (twist.party, twist.minority, twist.seniority) == (None, None, 1)


def test_a_table_as_people_type_it_is_read_or_refused(tmp_path):
    typed = VOTEVIEW.replace("106,Senate,VT", "106th,S,vermont").replace("OH,100", "oh,100")
    (tmp_path / "my members.csv").write_text(
        f"{typed}107,House,OH,100,Nobody,\n".replace(",Senate", ",senate.")
    )
    legislators = load(tmp_path)
    assert (legislators.seat_by_id("J000072", date(2000, 1, 1)).state, legislators.skipped) == ("VT", 1)
    (tmp_path / "my members.csv").write_text(VOTEVIEW.replace("107,Senate,OH", "107,Upper,OH"))
    with pytest.raises(InputError, match='row 4: "Upper" is not House'):
        load(tmp_path)


@pytest.mark.parametrize(
    ("names", "chamber", "code"),
    [
        (["Banking and Financial Services", "FINANCIAL SERVICES"], "house", "HSBA"),
        (["Resources", "Natural Resources"], "house", "HSII"),
        (["Government Reform", "Oversight and Accountability"], "house", "HSGO"),
        (["Governmental Affairs", "Homeland Security and Governmental Affairs"], "senate", "SSGA"),
        (["the Judiciary"], "senate", "SSJU"),
    ],
)
def test_a_committee_keeps_its_id(names, chamber, code):
    for name in names:
        assert committees_in(f"Subcommittee on Rules of the Committee on {name}", chamber) == [code]


@pytest.fixture
def server(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    for name in ("current", "historical"):
        (folder / f"legislators-{name}.json").write_text(json.dumps(RECORDS))
    (folder / "HSall_members.csv").write_text(VOTEVIEW)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as httpd:
        threading.Thread(target=partial(httpd.serve_forever, 0.01), daemon=True).start()
        yield folder, f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_download_caches_and_a_bad_refresh_keeps_the_good_file(server, shell, tmp_path):
    served, address = server
    words = ("hearings", "members", "--mirror", address, "--folder", tmp_path / "cache")
    assert shell(*words).stdout.strip() == str(tmp_path / "cache")
    (served / "legislators-current.json").write_text("<html>Moved</html>")
    assert shell(*words).exit_code == 0
    assert "not a member file" in shell(*words, "--refresh").stderr
    (served / "legislators-current.json").unlink()
    assert "404" in shell(*words, "--refresh").stderr
    assert set(load(tmp_path / "cache").by_id) == {"Z000001", "Z000002", "J000072"}
