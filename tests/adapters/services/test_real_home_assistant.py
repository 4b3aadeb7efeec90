"""Against a real Home Assistant, current or old. See docs/testing.md."""

from lab.processes import wait_for
from lyra_voice.adapters.home_names import exposed_names
from tests.support.real_home import RealHome


def test_a_real_lamp_and_lock(lyra_with, tmp_path):
    home = RealHome(tmp_path / "home")
    lyra = lyra_with(*home.settings())
    with home.running():
        assert lyra("home.command", "Turn on the reading lamp.").startswith("Turned on")
        assert home.state("input_boolean.lamp") == "on"
        assert lyra("home.query", "Is the front door locked?").startswith("Yes")
        assert lyra("home.command", "Turn on the helicopter").startswith("Sorry")

        assert lyra("home.command", "Unlock the front door").endswith("Shall I go ahead?")
        assert home.state("input_boolean.bolt") == "off"
        lyra("answer.yes", "yes")
        wait_for(lambda: home.state("input_boolean.bolt") == "on")

        names = exposed_names(home.url, (home.folder / "token").read_text(), 180)
        assert {"Kitchen", "Reading lamp"} <= set(names)
        assert ("big kitchen light" in names) == home.is_current

        stranger = lyra_with(f"home_assistant.url={home.url}", "home_assistant.token=wrong")
        assert "refused my token" in stranger("home.command", "Turn off the reading lamp")
    assert lyra("home.command", "Turn off the reading lamp") == "I can't reach Home Assistant."
