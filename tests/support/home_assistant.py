"""Runs a real Home Assistant, in its own environment: python home_assistant.py FOLDER PORT.

It has a lamp, a lock, and a light in each of two areas. It listens on loopback, and loads nothing
that goes online or scans, as `hass` would. An access token is left in FOLDER/token. A current one
also has the ESPHome integration, with mDNS on loopback alone. `--requirements` lists what it needs.
"""

import asyncio
import json
import logging
import runpy
import sys
from datetime import timedelta
from pathlib import Path
from unittest import mock

import homeassistant
from homeassistant.const import MAJOR_VERSION

IS_CURRENT = MAJOR_VERSION > 2024
LOOPBACK = "127.0.0.1"
AREAS = ("kitchen", "bedroom")
DOMAINS = ["homeassistant", "http", "api", "config", "input_boolean", "lock", "light"]
DOMAINS += ["auth", "websocket_api", "template", "conversation"]
DOMAINS += ["zeroconf", "media_source", "assist_satellite", "esphome"] * IS_CURRENT
ONLY_INSTALLED = ["mqtt"]
ONLY_INSTALLED += ["camera", "hassio", "infrared", "radio_frequency", "recorder"] * IS_CURRENT


def requirements():
    waiting, seen = [*DOMAINS, *ONLY_INSTALLED], set()
    while waiting:
        seen.add(domain := waiting.pop())
        file = Path(homeassistant.__file__).with_name("components") / domain / "manifest.json"
        manifest = json.loads(file.read_text())
        waiting += set(manifest.get("dependencies", ())) - seen
        yield from manifest.get("requirements", ())


def configuration(port):
    def switching(helper, on, off):
        entity = f"input_boolean.{helper}"
        actions = {on: "input_boolean.turn_on", off: "input_boolean.turn_off"}
        return {name: [{"service": does, "entity_id": entity}] for name, does in actions.items()}

    is_locked = "{{ is_state('input_boolean.bolt', 'off') }}"
    lock = {"name": "Front door", **switching("bolt", "unlock", "lock")}
    config = {
        "homeassistant": {},
        "conversation": {},
        "http": {"server_host": [LOOPBACK], "server_port": port},
        "input_boolean": {"lamp": {"name": "Reading lamp"}, "bolt": {}} | {a: {} for a in AREAS},
    }
    if not IS_CURRENT:
        return config | {"lock": [lock | {"platform": "template", "value_template": is_locked}]}
    lights = [
        {"name": f"{area} pendant", "unique_id": area, **switching(area, "turn_on", "turn_off")}
        | {"state": f"{{{{ is_state('input_boolean.{area}', 'on') }}}}"}
        for area in AREAS
    ]
    return config | {"template": [{"lock": [lock | {"state": is_locked}], "light": lights}]}


def keep_to_loopback(hass):
    patches = {"network.util.async_get_source_ip": LOOPBACK}  # it aims a socket at a public address
    if IS_CURRENT:
        hass.config.components.add("bluetooth")  # so that it is not started
        patches |= {
            "zeroconf._async_get_zc_args": {"interfaces": [LOOPBACK]},
            "ffmpeg.FFmpegManager.async_get_version": None,  # nothing here is converted
            "bluetooth.async_remove_scanner": None,
            "esphome.manager.async_register_outgoing_target": None,  # it listens everywhere
        }
    for name, value in patches.items():
        mock.patch(f"homeassistant.components.{name}", return_value=value).start()


async def serve(folder, port):
    from homeassistant import auth, bootstrap, config_entries, core, loader
    from homeassistant.setup import async_setup_component

    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    hass.config.internal_url = f"http://{LOOPBACK}:{port}"
    hass.config.media_dirs = {"local": folder}
    loader.async_setup(hass)
    config = configuration(int(port))
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    keep_to_loopback(hass)
    for domain in DOMAINS:
        assert await async_setup_component(hass, domain, config), domain
    await hass.async_block_till_done()
    if IS_CURRENT:
        voice = runpy.run_path(str(Path(__file__).with_name("home_assistant_voice.py")))
        await voice["add_pipeline"](hass)
    if not Path(folder, "token").exists():
        await furnish(hass)
    await hass.async_run()


async def furnish(hass):
    from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
    from homeassistant.helpers import area_registry, entity_registry

    for entity in ("input_boolean.lamp", "lock.front_door"):
        async_expose_entity(hass, "conversation", entity, True)
    for name in AREAS:
        area = area_registry.async_get(hass).async_create(name.title())
        if IS_CURRENT:
            light, entities = f"light.{name}_pendant", entity_registry.async_get(hass)
            aliases = [*entities.async_get(light).aliases, f"big {name} light"]
            entities.async_update_entity(light, area_id=area.id, aliases=aliases)
    for group, file in (("system-users", "user-token"), ("system-admin", "token")):
        grant = await hass.auth.async_create_refresh_token(
            await hass.auth.async_create_user(group, group_ids=[group]),
            client_name="Lyra",
            token_type="long_lived_access_token",
            access_token_expiration=timedelta(days=1),
        )
        Path(hass.config.path(file)).write_text(hass.auth.async_create_access_token(grant))


if __name__ == "__main__":
    if sys.argv[1:] == ["--requirements"]:
        print(*sorted(set(requirements())), sep="\n")
    else:
        logging.basicConfig(level=logging.WARNING)
        asyncio.run(serve(*sys.argv[1:]))
