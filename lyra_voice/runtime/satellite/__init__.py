"""Lyra as one of Home Assistant's satellites. It is imported only once it is turned on."""
