"""Against a stand-in for Open-Meteo that follows its documentation."""

import json
from datetime import datetime, time, timedelta
from time import tzset

import pytest

from lab.servers import HANG, Reply
from lyra_voice.core.meaning import When

PLACES = {
    "Leeds": {"name": "Leeds", "latitude": 53.79648, "longitude": -1.54785, "country": "UK"},
    "Tokyo": {"name": "Tokyo", "latitude": 35.6895, "longitude": 139.69171, "country": "Japan"},
    "Portland, Maine": {"name": "Portland", "latitude": 43.66, "longitude": -70.26}
    | {"country_code": "US", "admin1": "Maine", "country": "United States"},
}
# Monday: rain until 7, then cloud. Tuesday: showers from 17. Wednesday: snow. Then clear.
DAYS = [(63, 11.6, 4.2, 90), (80, 9, 1, 70), (73, -0.6, -5, 85), (2, 8, 2, 35), (42, 8, 2, None)]
DAYS += [(0, 14, 3, 0)] * 11
START = datetime.fromisoformat("2027-03-01T00:00")


def hour(index):
    code, high, _, chance = DAYS[index // 24]
    dry = 7 <= index < 24 + 17
    return (
        (3 if dry else code),
        high - abs(index % 24 - 14) / 4,
        10 + index % 24,
        5 if dry else chance,
    )


def stamped(index):
    """The chance is that of the hour before."""
    return (*hour(index)[:3], hour(max(index - 1, 0))[3])


def open_meteo(request):
    query = request.query
    if request.path == "/v1/search":
        found = PLACES.get(query["name"])
        return {"generationtime_ms": 0.5} | ({"results": [found]} if found else {})
    if request.path != "/v1/forecast" or query.get("timezone") != "auto":
        return Reply([b'{"error": true, "reason": "Timezone is required"}'], 400)
    hours = range(24 * int(query["forecast_days"]))
    names = ["weather_code", "temperature_2m", "wind_speed_10m", "precipitation_probability"]
    hourly = dict(zip(names, map(list, zip(*map(stamped, hours), strict=True)), strict=True))
    hourly["temperature_2m"][-1] = None
    names = ["weather_code", "temperature_2m_max", "temperature_2m_min"]
    daily = dict(
        zip([*names, "precipitation_probability_max"], zip(*DAYS, strict=True), strict=True)
    )
    daily["wind_speed_10m_max"] = [33.3] * len(DAYS)
    current = {"weather_code": 2, "temperature_2m": 7.4, "wind_speed_10m": 12.1}
    stamps = [(START + timedelta(hours=index)).isoformat(timespec="minutes") for index in hours]

    def asked(part, table):
        return {name: table[name] for name in query[part].split(",")}

    return {
        "utc_offset_seconds": 9 * 3600 if float(query["longitude"]) > 100 else 0,
        "timezone": "Asia/Tokyo" if float(query["longitude"]) > 100 else "Europe/London",
        "current": {"time": "2027-03-01T09:15", "interval": 900} | asked("current", current),
        "hourly": {"time": stamps} | asked("hourly", hourly),
        "daily": {"time": [stamp[:10] for stamp in stamps[::24]]} | asked("daily", daily),
    }


@pytest.fixture
def server(serve):
    return serve(open_meteo)


@pytest.fixture
def weather(server, lyra_with):
    def make(*settings, **options):
        urls = f"weather.forecast_url={server.url}", f"weather.geocoding_url={server.url}/v1/"
        lyra = lyra_with("weather.place=Leeds", *urls, *settings, **options)
        return lambda text="the weather", **fields: lyra("weather.forecast", text, **fields)

    return make


def test_without_a_place_nothing_is_sent_and_lyra_says_what_to_set(weather, server):
    assert "isn't set up" in weather("weather.place=")(place="Tokyo")
    assert server.requests == []


def test_today_leaves_out_the_rain_that_has_passed(weather):
    assert weather()() == (
        "It's 7 degrees, with some cloud. "
        "Today, expect overcast skies, with a high of 12 and a low of 4."
    )


@pytest.mark.parametrize(
    ("about", "when", "answer"),
    [
        ("rain", None, "No rain is expected today."),
        ("rain", When(days_ahead=1), "Expect showers tomorrow. The chance of rain is 70 percent."),
        ("rain", When(time(9), days_ahead=1), "No rain is expected tomorrow around 9 AM."),
        ("rain", When(time(5), True, days_ahead=1), "Expect showers tomorrow around 5 PM."),
        ("rain", When(weekday=2), "Expect snow on Wednesday, rather than rain. The chance of snow"),
        ("rain", When(weekday=3), "It may stay dry on Thursday. The chance of rain is 35 percent."),
        ("snow", When(days_ahead=2), "Expect snow on Wednesday."),
        ("snow", When(weekday=5), "No snow is expected on Saturday."),
        ("temperature", None, "It's 7 degrees. Today, the high is 12 degrees and the low is 4."),
        ("temperature", When(weekday=2), "the high is minus 1 degree and the low is minus 5."),
        ("temperature", When(time(7), True), "Today around 7 PM, it will be 10 degrees."),
        ("temperature", When(time(6)), "Tomorrow around 6 AM, it will be 7 degrees."),
        ("wind", None, "The wind is 12 kilometres an hour. Today, expect winds of up to 33"),
        (None, When(time(6), days_ahead=0), "It's 7 degrees"),
        (None, When(weekday=4), "On Friday, expect conditions that I have no word for"),
        (None, When(day=9, month=3), "On Tuesday, March 9, expect clear skies"),
        (None, When(days_ahead=-1), "I only have the forecast for 16 days, starting today."),
        (None, When(day=25, month=12), "I only have the forecast for 16 days"),
        (None, When(days_ahead=10**12), "I only have the forecast for 16 days"),
    ],
)
def test_the_answer_fits_the_question(weather, about, when, answer):
    assert answer in weather()(when=when, slots={"about": about} if about else {})


@pytest.mark.parametrize(
    ("text", "when", "answer"),
    [
        (
            "tonight",
            When(days_ahead=0, after_noon=True),
            "Tonight, expect overcast skies, with a high of 11 and a low of 6.",
        ),
        (
            "tomorrow morning",
            When(days_ahead=1, after_noon=False),
            "Tomorrow morning, expect overcast",
        ),
        (
            "tomorrow evening",
            When(days_ahead=1, after_noon=True),
            "Tomorrow evening, expect showers",
        ),
        ("this weekend", When(weekday=5), "a low of 3. On Sunday, expect clear skies"),
    ],
)
def test_a_part_of_a_day_or_a_week_is_forecast_as_such(weather, text, when, answer):
    assert answer in weather()(text, when=when)


def amended(server, hours, **fields):
    """`hours` has the code and the chance at some of the times, and the rest are clear."""

    def answer(request):
        forecast = open_meteo(request) | fields
        if hourly := forecast.get("hourly"):
            codes, chances = zip(
                *(hours.get(at[5:13], (0, 0)) for at in hourly["time"]), strict=True
            )
            hourly |= {"weather_code": codes, "precipitation_probability": chances}
        return forecast

    server.answer = answer


@pytest.mark.parametrize(
    ("codes", "about", "answer"),
    [
        ([75, 75, 80], "snow", "Expect heavy snow tomorrow."),
        ([75, 75, 80], None, "Tomorrow, expect heavy snow"),
        ([63, 71], "rain", "Expect rain tomorrow."),
        ([73, 95], "snow", "Expect snow tomorrow."),
        ([65, 80], None, "expect heavy rain"),
        ([67, 71, 81], None, "expect freezing rain"),
        ([75, 77], "rain", "Expect heavy snow tomorrow, rather than rain."),
        ([3], None, "expect clear skies"),
        ([3, 45], None, "expect fog"),
    ],
)
def test_a_higher_code_is_not_worse_weather(weather, server, codes, about, answer):
    amended(server, {f"03-02T{10 + index}": (code, 0) for index, code in enumerate(codes)})
    assert answer in weather()(when=When(days_ahead=1), slots={"about": about} if about else {})


def test_a_chance_is_that_of_the_hour_before(weather, server):
    amended(server, {"03-01T09": (0, 90), "03-03T00": (0, 60), "03-03T12": (0, 40)})
    ask, rain = weather(), {"about": "rain"}
    assert ask(slots=rain) == "No rain is expected today."
    assert ask(slots=rain, when=When(days_ahead=1)).endswith("rain is 60 percent.")
    assert ask(slots={"about": "snow"}, when=When(days_ahead=2)).endswith("snow is 40 percent.")


def test_the_hours_follow_a_change_of_the_clocks(weather, server):
    # New York's go forward on the 14th, and the answer keeps the offset of the 1st.
    amended(server, {"03-15T07": (63, 0)}, timezone="America/New_York", utc_offset_seconds=-18_000)
    ask, rain = weather(), {"about": "rain"}
    assert ask(slots=rain, when=When(time(8), day=15)).startswith("Expect rain")
    assert ask(slots=rain, when=When(time(6), day=15)).startswith("No rain")


def test_home_is_the_namesake_that_keeps_this_machines_time(weather, server):
    perths = [
        {"name": "Perth", "latitude": -31.95, "longitude": 115.86, "timezone": "Australia/Perth"},
        {"name": "Perthy", "latitude": 52.89, "longitude": -2.94, "timezone": "Europe/London"},
        {"name": "Perth", "latitude": 56.4, "longitude": -3.43, "timezone": "Europe/London"},
    ]
    server.answer = lambda asked: (
        {"results": perths} if "name" in asked.query else open_meteo(asked)
    )
    for zone, latitude in (("Europe/London", "56.4"), ("UTC", "-31.95")):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            tzset()
            weather("weather.place=Perth")()
        tzset()
        assert server.requests[-1].query["latitude"] == latitude


def test_a_length_of_time_counts_from_now(weather):
    ask = weather()
    assert ask(seconds=7200).startswith("Today around 11 AM")
    assert ask(seconds=2 * 86_400).startswith("On Wednesday, expect snow")


def test_another_place_is_named_and_keeps_its_own_calendar(weather):
    ask = weather(start=datetime.fromisoformat("2027-03-01T20:00:00+00:00"))
    assert ask(place="Tokyo", when=When(days_ahead=1)).startswith(
        "In Tokyo, Japan: tomorrow, expect snow"
    )


def test_a_region_is_found_without_its_comma(weather):
    assert weather()(place="Portland Maine").startswith("In Portland, Maine:")


def test_an_unknown_place_is_said_to_be_unknown(weather):
    assert weather()(place="Narnia") == "I can't find a place called Narnia."
    assert "Check the place" in weather("weather.place=Narnia")()


def test_a_forecast_is_reused_until_it_is_stale_and_its_place_for_good(
    weather, server, monkeypatch
):
    ask = weather()
    ask()
    ask(when=When(days_ahead=1))
    assert [request.path for request in server.requests] == ["/v1/search", "/v1/forecast"]
    monkeypatch.setattr("lyra_voice.adapters.services.weather._FRESH_SECONDS", -1)
    ask()
    assert [request.path for request in server.requests[2:]] == ["/v1/forecast"]


@pytest.mark.parametrize("place", ["53.79648, -1.54785", "53.79648°N 1.54785°W"])
def test_coordinates_need_no_search_and_are_blurred(weather, server, place):
    weather(f"weather.place={place}")()
    (request,) = server.requests
    assert (request.query["latitude"], request.query["longitude"]) == ("53.8", "-1.55")


@pytest.mark.parametrize(
    ("units", "asked"), [("Fahrenheit", ("fahrenheit", "mph")), ("uk", ("celsius", "mph"))]
)
def test_the_units_are_those_of_the_settings(weather, server, units, asked):
    assert "12 miles an hour" in weather(f"weather.units={units}")(slots={"about": "wind"})
    query = server.requests[-1].query
    assert (query["temperature_unit"], query["wind_speed_unit"]) == asked


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply([b"{}"], 429), "is busy"),
        (Reply([b'{"error": true, "reason": "bad"}'], 400), "couldn't get a forecast"),
        (Reply([b"<html>Sign in to this network</html>"]), "couldn't get a forecast"),
        ([1, 2], "couldn't get a forecast"),
        ({"results": [{"name": "Leeds"}]}, "couldn't get a forecast"),
        (Reply([json.dumps({"results": [PLACES["Leeds"]]}).encode()]), "couldn't get a forecast"),
    ],
)
def test_a_failure_is_told_and_not_kept(weather, server, reply, words):
    ask = weather()
    server.answer = lambda _: reply
    assert words in ask()
    server.answer = open_meteo
    assert "7 degrees" in ask()


def test_a_dead_or_slow_service_gets_a_true_sentence(weather, server, nowhere):
    assert weather(f"weather.forecast_url={nowhere}")() == "I can't reach the weather service."
    server.answer = lambda _: Reply([b"{", HANG])
    assert weather("timeouts.weather=0.2")() == "The weather service didn't answer in time."
