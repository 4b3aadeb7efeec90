"""Runs a real Home Assistant on a broker: python home_assistant_mqtt.py FOLDER PORT BROKER_JSON.

It loads FOLDER/configuration.yaml and no integration that goes online, calls the manual's two
examples, turns the mute switch on, and prints what it then knows of Lyra.
"""

import asyncio
import json
import sys
from pathlib import Path
from unittest import mock

from homeassistant import auth, bootstrap, config_entries, const, core, loader
from homeassistant.setup import async_setup_component
from homeassistant.util import yaml

MUTE, STATE = "switch.lyra_kitchen_mute", "sensor.lyra_kitchen_state"


async def run(folder, port, broker):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = yaml.load_yaml(Path(folder, "configuration.yaml"), yaml.Secrets(Path(folder)))
    config["http"] = {"server_host": ["127.0.0.1"], "server_port": int(port)}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    for domain in ("homeassistant", "http", "script", "rest_command", "mqtt"):
        assert await async_setup_component(hass, domain, config), domain
    fields = {"domain": "mqtt", "title": "", "data": json.loads(broker), "source": "user"}
    if const.MAJOR_VERSION > 2024:
        fields |= {"discovery_keys": {}, "options": {}, "subentries_data": (), "unique_id": None}
    entry = config_entries.ConfigEntry(version=1, minor_version=1, **fields)
    await hass.config_entries.async_add(entry)
    await hass.async_start()

    async def becomes(entity, state):
        while not hass.states.is_state(entity, state):
            await asyncio.sleep(0.05)

    await becomes(MUTE, "off")
    await becomes(STATE, "listening")
    await hass.services.async_call("switch", "turn_on", {"entity_id": MUTE}, blocking=True)
    await becomes(MUTE, "on")
    await becomes(STATE, "muted")
    print(json.dumps(sorted(hass.states.async_entity_ids(("sensor", "switch")))))
    await hass.services.async_call("script", "washing_done", blocking=True)
    await hass.services.async_call("rest_command", "lyra", {"text": 'Say "cheese"'}, blocking=True)
    await hass.async_stop()


if __name__ == "__main__":
    # It would find its own address by pointing a socket at a public one.
    with mock.patch(
        "homeassistant.components.network.util.async_get_source_ip", return_value="127.0.0.1"
    ):
        asyncio.run(run(*sys.argv[1:]))
