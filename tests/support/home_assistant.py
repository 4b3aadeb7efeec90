"""Runs a real Home Assistant, in its own environment: python home_assistant.py FOLDER PORT.

It has a lamp and a lock, listens on loopback, and loads no discovery, analytics or other
integration that goes online, all of which `hass` would. An access token is left in FOLDER/token.
"""

import asyncio
import sys
from datetime import timedelta
from pathlib import Path
from unittest import mock

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.setup import async_setup_component

CONFIG = {
    "homeassistant": {},
    "conversation": {},
    "input_boolean": {"lamp": {"name": "Reading lamp"}, "bolt": {}},
    "lock": [
        {
            "platform": "template",
            "name": "Front door",
            "value_template": "{{ is_state('input_boolean.bolt', 'off') }}",
            "lock": {"service": "input_boolean.turn_off", "entity_id": "input_boolean.bolt"},
            "unlock": {"service": "input_boolean.turn_on", "entity_id": "input_boolean.bolt"},
        }
    ],
}


async def serve(folder, port):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = CONFIG | {"http": {"server_host": ["127.0.0.1"], "server_port": int(port)}}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    for domain in ("homeassistant", "http", "api", "input_boolean", "lock", "conversation"):
        assert await async_setup_component(hass, domain, config), domain
    await hass.async_block_till_done()

    from homeassistant.components.homeassistant.exposed_entities import async_expose_entity

    for entity in ("input_boolean.lamp", "lock.front_door"):
        async_expose_entity(hass, "conversation", entity, True)
    user = await hass.auth.async_create_user("Lyra", group_ids=["system-admin"])
    grant = await hass.auth.async_create_refresh_token(
        user,
        client_name="Lyra",
        token_type="long_lived_access_token",
        access_token_expiration=timedelta(days=1),
    )
    Path(folder, "token").write_text(hass.auth.async_create_access_token(grant))
    await hass.async_run()


if __name__ == "__main__":
    # It would find its own address by pointing a socket at a public one.
    with mock.patch(
        "homeassistant.components.network.util.async_get_source_ip", return_value="127.0.0.1"
    ):
        asyncio.run(serve(*sys.argv[1:]))
