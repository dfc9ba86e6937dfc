"""The address, the history and the keyboard's focus."""

from urllib.parse import urlencode

import pytest


def test_an_airline_that_does_not_serve_the_airport_says_so(laptop, report):
    laptop.open(report, "#airport=BOS").choose("#airline", "S2")
    assert "S2 has no flights at BOS in May 2024" in laptop.text("#panel")
    assert (laptop.count("#map .arrow"), laptop.count("#calendar svg")) == (0, 0)
    assert laptop.flaws() == []
    laptop.press("#panel .action:text('S1')")
    assert laptop.state() == {"airport": "BOS", "airline": "S1"} and laptop.rows("#sources")


def test_an_address_may_be_in_any_letter_case(laptop, report):
    laptop.open(report, "#Month=2024-04&airline=s2&airport=bos&table=AIRPORTS")
    assert laptop.text("#scope") == "April 2024 · S2" and laptop.text("#problems") == ""
    assert laptop.text("#panel-title").startswith("BOS")


def test_no_choice_falls_back_in_silence(phone, report):
    wrong = dict.fromkeys(("month", "airline", "airport", "day", "sort", "map", "rows", "hue"))
    phone.open(report, "#" + "&".join(f"{key}=no{key}" for key in wrong))
    assert all(f"no{key}" in phone.text("#problems") for key in wrong)
    assert phone.press("#problems button").state() == {}
    phone.choose("#airline", "S1").choose("#month", "2024-06").centre("#table")
    assert "June 2024 has no airline “S1”" in phone.text("#problems") and phone.sees("#problems")
    assert phone.choose("#month", "2024-04").text("#scope") == "April 2024 · S1"


def test_a_bookmark_of_an_airport_opens_at_that_airport(reader, report):
    reader.open(report, "#airport=DEN")
    assert reader.sees("#panel-title") and not reader.sees("#headline")
    assert "DEN" in reader.text("#panel-title") and "DEN" in reader.page.title()


def test_the_next_airport_is_shown_from_its_top(reader, report):
    code = reader.open(report, "#airport=ORD").rows("#targets")[-1][0]
    reader.press(f"#targets .code:text('{code}')")
    assert reader.text("#panel-title").startswith(code) and reader.sees("#panel-title")


def test_reload_keeps_the_tables_filter_sort_and_place(laptop, report):
    laptop.open(report, "#airport=DEN").type("#find", "from ORD").choose("#show", "links")
    rows = laptop.press("#table th button:has-text('Flights')").rows("#table")
    laptop.centre("#table-count")
    laptop.page.wait_for_function("() => history.state?.scrollY === scrollY")
    laptop.choose("#show", "all").choose("#show", "links")
    laptop.page.reload()
    assert laptop.settled().rows("#table") == rows and laptop.sees("#table-count")
    assert laptop.page.input_value("#find") == "from ORD"
    assert laptop.text("#table [aria-sort]") == "Flights"
    assert laptop.open(report, f"#{urlencode(laptop.state())}").sees("#tables-title")


@pytest.mark.parametrize(
    "field, typed, chosen",
    [
        ("#airport", "las vegas\n", {"airport": "LAS"}),
        ("#find", "denver", {"find": "denver"}),
        ("#airline", "S2", {"airline": "S2"}),
    ],
)
def test_all_that_is_typed_into_a_field_is_one_step_back(laptop, report, field, typed, chosen):
    assert laptop.open(report).type(field, typed).state() == chosen
    assert laptop.focus() == field[1:]
    assert laptop.back().state() == {} and laptop.page.input_value(field) in ("", "all")


def test_the_picker_offers_airports_by_city_and_name(reader, report):
    reader.open(report).press("#airport").type("#airport", "new york")
    assert sorted(reader.texts("#airports strong")) == ["JFK", "LGA"] and reader.state() == {}
    assert reader.press("#airports li:has-text('LGA')").state() == {"airport": "LGA"}
    assert reader.type("#airport", "midway").key("Enter").state() == {"airport": "MDW"}
    assert "No airport matches" in reader.type("#airport", "atlantis").key("Enter").text(
        "#airports"
    )
    assert reader.key("Escape").page.input_value("#airport").startswith("MDW")


def test_the_focus_follows_the_page_and_is_never_dropped(laptop, report):
    def enter(selector):
        laptop.page.locator(selector).first.focus()
        return laptop.key("Enter").focus()

    laptop.open(report)
    for selector, heading in (
        ("#spreads .code", "panel-title"),
        ("#sources .code", "panel-title"),
        ("#sources .action", "tables-title"),
        ("#panel .action:text('Close')", "panel-title"),
        ("#worst .code", "day-title"),
        ("nav button:text('Trends')", "trends-title"),
    ):
        assert enter(selector) == heading and laptop.sees(f"#{heading}")
    assert enter("#calendar [data-name='2024-05-09']").startswith("9")
    assert enter("#table th button:has-text('Flights')") == "Flights"
    laptop.page.fill("#find", "")
    assert enter("#table-tools .action") == "table-row-15" and laptop.sees(":focus")


def test_typing_after_a_click_replaces_the_chosen_airport(laptop, report):
    laptop.open(report).press("#airport").page.keyboard.type("ORD\n")
    laptop.settled().press("#airport").page.keyboard.type("EWR")
    assert laptop.page.input_value("#airport") == "EWR"
    laptop.key("Enter").key("Home").page.keyboard.type("DEN")
    assert laptop.key("Enter").state() == {"airport": "DEN"}


def test_a_day_is_forgotten_with_its_airport(laptop, report):
    laptop.open(report, "#airport=ORD").press("#calendar [data-name='2024-05-14']")
    assert laptop.press("#map circle[data-airport=DEN]").state() == {"airport": "DEN"}
    day, month = laptop.text("#day-title").removeprefix("Worst day: ").split()[1:3]
    assert laptop.press("#tabs button:text('Days')").rows("#table")[0][0].split()[1:] == [
        day,
        month,
    ]
    assert laptop.text("#table-count").endswith("31 days (at DEN).")


def test_the_page_fits_a_tablet(laptop, report):
    size = laptop.open(report).page.viewport_size
    try:
        for width in (768, 900, 1060):
            laptop.page.set_viewport_size(size | {"width": width})
            assert laptop.settled().sees("#month") and laptop.sees("#airline")
    finally:
        laptop.page.set_viewport_size(size)


def test_a_phone_has_a_menu_of_sections(phone, report):
    phone.open(report).press("#menu").press("nav button:text('Trends')")
    assert phone.sees("#trends-title") and phone.page.is_hidden("nav")
