"""The device's end of ESPHome's native API, which Home Assistant speaks to its satellites."""
